"""Reads a user's old transcripts into the ledger."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from self_improve.drain import intake
from self_improve.drain.workers import Workers
from self_improve.hosts import archive
from self_improve.store.disk import config, places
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
    keeps_requests = cache(lambda project: config.values(project)["continuity"])
    found = _projects(files, result)
    passages = (intake.Passage(file, project, book.offset(str(file)), with_requests=True) for file, project in found)
    for passage in workers.map(intake.read, passages):
        passage.events = [it for it in passage.events if it.kind != "request" or keeps_requests(it.project)]
        result.files += 1
        result.events += intake.store(book, passage)
        result.flaws += [passage.flaw] if passage.flaw else []
        advance(passage.offset)
        if result.files % 200 == 0:
            book.commit()
    return result


def unread_words(book: Ledger, is_wanted: Callable[[str], bool]) -> Iterator[intake.Passage]:
    """What the user and the agent said in the transcripts that we have read, in the projects that are wanted.

    The ledger is not needed while they are read, which takes long. `continuity` off keeps a project's words out.
    """
    offsets = {Path(it): book.offset(it, for_the_judge=True) for it in book.files_read()}
    grown = [file for file, offset in offsets.items() if offset != book.offset(str(file)) and file.is_file()]
    keeps_words = cache(lambda project: is_wanted(project) and config.values(project)["continuity"])

    def passages() -> Iterator[intake.Passage]:
        for file, project in _projects(grown, Read()):
            if keeps_words(project) or archive.writer_of(file).database_name == file.name:
                passage = intake.read(intake.Passage(file, project, offsets[file], for_the_judge=True))
                kept = [it for it in passage.events if keeps_words(it.project)]
                yield passage if kept == passage.events else replace(passage, events=kept, offset=offsets[file])

    return passages()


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
            if switch.cause(project):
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
