"""Reads a user's old transcripts into the ledger."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from self_improve.drain import intake
from self_improve.drain.workers import Workers
from self_improve.hosts import archive
from self_improve.store.disk import places
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import switch

_WORKTREE = re.compile(r"[/\\](?:\.claude[/\\]|\.)worktrees[/\\].*")


@dataclass
class Read:
    files: int = 0
    events: int = 0
    skipped: int = 0
    """Files of projects that are switched off."""
    flaws: list[str] = field(default_factory=list)


def find(paths: list[Path]) -> list[Path]:
    return sorted({file.resolve() for path in paths for file in archive.under(path) if file.is_file()})


def read(book: Ledger, files: list[Path], workers: Workers, advance: Callable[[int], None]) -> Read:
    result = Read()
    passages = (intake.Passage(file, project, book.offset(str(file))) for file, project in _projects(files, result))
    for passage in workers.map(intake.read, passages):
        result.files += 1
        result.events += intake.store(book, passage)
        result.flaws += [passage.flaw] if passage.flaw else []
        advance(passage.offset)
        if result.files % 200 == 0:
            book.commit()
    return result


def _projects(files: list[Path], result: Read) -> Iterator[tuple[Path, str]]:
    folders: dict[Path, list[Path]] = {}
    for file in files:
        folders.setdefault(archive.folder_of(file), []).append(file)
    for folder, members in folders.items():
        starts = {file: _start(file) for file in members}
        usual = Counter(filter(None, starts.values())).most_common(1)
        for file, start in starts.items():
            # A directory that is gone can't say which repository it was a worktree of. Its neighbours can.
            is_lost = not os.path.isdir(start) and usual and _shares_its_folder(file)
            project = _project(usual[0][0] if is_lost else start) or str(folder)
            if switch.is_off_in(project):
                result.skipped += 1
            else:
                yield file, project


def _shares_its_folder(file: Path) -> bool:
    return not os.access(file, os.R_OK) or archive.writer_of(file).has_folder_per_project


def _start(file: Path) -> str:
    try:
        return _WORKTREE.sub("", archive.opened(file).start_directory())
    except OSError:
        return ""  # Reading it will report the cause.


def _project(start: str) -> str:
    return places.main_checkout(places.find_checkout(start)) if os.path.isdir(start) else start
