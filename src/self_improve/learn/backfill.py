"""Reads a user's old transcripts into the ledger."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from self_improve.hosts.claude import transcripts
from self_improve.learn import intake
from self_improve.store import places, switch
from self_improve.store.ledger import Ledger

_WORKTREE = re.compile(r"[/\\](?:\.claude[/\\]|\.)worktrees[/\\].*")


@dataclass
class Read:
    files: int = 0
    events: int = 0
    skipped: int = 0
    """Files of projects that are switched off."""
    flaws: list[str] = field(default_factory=list)


def find(paths: list[Path]) -> list[Path]:
    found = (path.rglob("*.jsonl") if path.is_dir() else transcripts.files_of_session(path) for path in paths)
    return sorted({file.resolve() for files in found for file in files if file.is_file()})


def read(book: Ledger, files: list[Path], advance: Callable[[int], None]) -> Read:
    result = Read()
    folders: dict[Path, list[Path]] = {}
    for file in files:
        folders.setdefault(transcripts.folder_of(file), []).append(file)
    for folder, members in folders.items():
        starts = {file: _start(file, result) for file in members}
        usual = Counter(start for start in starts.values() if start).most_common(1)
        for file, start in starts.items():
            if start is None:
                continue
            # A directory that is gone can't say which repository it was a worktree of. Its neighbours can.
            project = _project(start if os.path.isdir(start) or not usual else usual[0][0]) or str(folder)
            if switch.is_off_in(project):
                result.skipped += 1
            else:
                _read_one(book, file, project, result)
            advance(file.stat().st_size)
        book.commit()
    return result


def _start(file: Path, result: Read) -> str | None:
    try:
        return _WORKTREE.sub("", transcripts.start_directory(file))
    except OSError as error:
        result.flaws.append(f"{file} could not be read: {error.strerror}")
        return None


def _project(start: str) -> str:
    return places.main_checkout(places.find_checkout(start)) if os.path.isdir(start) else start


def _read_one(book: Ledger, file: Path, project: str, result: Read) -> None:
    events, unreadable = intake.from_transcript(book, file, project)
    result.files += 1
    result.events += events
    if unreadable:
        result.flaws.append(f"{file}: skipped {unreadable} line(s) that are not JSON records")
