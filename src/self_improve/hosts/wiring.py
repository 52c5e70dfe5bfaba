"""Rewrites a host's settings file, with a backup beside it."""

from __future__ import annotations

import glob
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from self_improve.events.digest import file_name
from self_improve.store.disk import files, json_file, markers, places
from self_improve.store.problem import Problem


def backups(file: Path) -> list[Path]:
    return sorted(file.parent.glob(f"{glob.escape(file.name)}.self-improve-*.bak"))


def back_up(file: Path) -> Path:
    content = files.read_bytes(file)
    for latest in backups(file)[-1:]:
        if files.read_bytes(latest) == content:  # From an install that was killed, or found the disk full.
            return latest
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (file.with_name(f"{file.name}.self-improve-{stamp}-{number}.bak") for number in range(1, 1000))
    backup = next(name for name in names if not name.exists())
    temporary = file.with_name(f".{file.name}.bak.new")
    try:
        temporary.touch(0o600)  # Settings can hold keys.
        shutil.copyfile(file, temporary)
        os.replace(temporary, backup)
    finally:
        files.discard(temporary)
    return backup


def rewrite(file: Path, change: Callable[[str], str]) -> Path | None:
    """Returns the backup, if there was a file to back up."""
    backup = back_up(file) if file.exists() else None
    note(file)  # First, since after a kill the next install may find nothing to do.
    files.edit(file, lambda text: _as_it_once_was(change(text), file))
    return backup


def note(file: Path) -> None:
    """So that `uninstall` finds it from anywhere."""
    markers.replace(places.state("wired", file_name(str(file))), str(file))


def _as_it_once_was(text: str, file: Path) -> str:
    """Taking the hooks out gives the user's own layout back, if nothing else has changed since."""
    wanted = json_file.parse(text, file)
    for backup in reversed(backups(file)):
        try:
            old = files.read(backup)
            if json_file.parse(old, backup) == wanted:
                return old
        except (Problem, OSError):
            continue
    return text


def ever_wired() -> list[Path]:
    named = (markers.read(str(note)) for note in sorted(Path(places.state("wired")).glob("*")))
    return [Path(name) for name in named if os.path.isabs(name) and "\0" not in name]  # A note may be damaged.
