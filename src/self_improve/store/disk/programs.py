"""Finds a program to start. The current folder may be a stranger's clone, so it is never searched."""

from __future__ import annotations

import os
import shutil

from self_improve.store.disk import places


def find(name: str, *usual_folders: str) -> str | None:
    """The program's absolute path, from the PATH or else from one of `usual_folders`."""
    for folder in (*os.get_exec_path(), *usual_folders):
        if not os.path.isabs(folder):
            continue
        for ending in places.endings_of_programs():
            # Given a bare name, `which` on Windows would look in the current folder first.
            if found := shutil.which(os.path.join(folder, name + ending)):
                return found
    return None
