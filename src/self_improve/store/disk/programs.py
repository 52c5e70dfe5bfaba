"""Finds a program to start. The current folder may be a stranger's clone, so it is never searched."""

from __future__ import annotations

import os
import shutil
import sys


def find(name: str, *usual_folders: str) -> str | None:
    """The program's absolute path, from the PATH or else from one of `usual_folders`."""
    for folder in (*os.get_exec_path(), *usual_folders):
        if not os.path.isabs(folder):
            continue
        for ending in _endings():
            # Given a bare name, `which` on Windows would look in the current folder first.
            if found := shutil.which(os.path.join(folder, name + ending)):
                return found
    return None


def _endings() -> list[str]:
    if sys.platform == "win32":
        return os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    return [""]
