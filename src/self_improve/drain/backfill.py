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
from self_improve.hosts import archive, reader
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
    unknown: dict[str, str] = field(default_factory=dict)
    """See `Ledger.unknown_forms`."""


def about_unknown_forms(forms: dict[str, str]) -> Iterator[str]:
    for form, number in Counter(forms.values()).items():
        first = places.shown(next(file for file, written in forms.items() if written == form))
        which = f"{first} is" if number == 1 else f"{first} and {number - 1} more are"
        yield f"{which} in a form that this version cannot read, from {form}. Upgrade, then run `backfill` again."


def find(paths: list[Path]) -> list[Path]:
    return sorted({file.resolve() for path in paths for file in archive.under(path) if file.is_file()})


def read(book: Ledger, files: list[Path], workers: Workers, advance: Callable[[int], None]) -> Read:
    result = Read()
    keeps_requests = cache(lambda project: config.values(project)["continuity"])
    found = _projects(files, result)
    for file in set(book.read_before(reader.VERSION)) & set(map(str, files)):
        for for_the_judge in (False, True):
            book.set_offset(file, 0, for_the_judge)
    parts = (intake.TranscriptPart(file, project, book.place_in(file), with_requests=True) for file, project in found)
    for part in workers.map(intake.read, parts):
        part.events = [event for event in part.events if event.kind != "request" or keeps_requests(event.project)]
        result.files += 1
        result.events += intake.store(book, part)
        result.flaws += [part.flaw] if part.flaw else []
        result.unknown |= {str(part.file): part.unknown_form} if part.unknown_form else {}
        advance(part.offset)
        if result.files % 200 == 0:
            book.commit()
    return result


def unread_words(book: Ledger, is_wanted: Callable[[str], bool]) -> Iterator[intake.TranscriptPart]:
    """What the user and the agent said in the transcripts that we have read, in the projects that are wanted.

    The ledger is not needed while they are read, which takes long. `continuity` off keeps a project's words out.
    """
    offsets = {Path(file): book.place_in(Path(file), for_the_judge=True) for file in book.files_read()}
    grown = [file for file, offset in offsets.items() if offset != book.offset(str(file)) and file.is_file()]
    keeps_words = cache(lambda project: is_wanted(project) and config.values(project)["continuity"])

    def parts() -> Iterator[intake.TranscriptPart]:
        for file, project in _projects(grown, Read()):
            if keeps_words(project) or archive.writer_of(file).database_name == file.name:
                part = intake.read(intake.TranscriptPart(file, project, offsets[file], for_the_judge=True))
                kept = [event for event in part.events if keeps_words(event.project)]
                if kept != part.events:
                    part = replace(part, events=kept, offset=offsets[file], ending="")
                yield part

    return parts()


def _projects(files: list[Path], result: Read) -> Iterator[tuple[Path, str]]:
    starts = {file: _start(file) for file in files}
    kin = {file: _kin(file) for file in files}
    usual: dict[str, Counter[str]] = {}
    for file, start in starts.items():
        usual.setdefault(kin[file], Counter()).update(filter(None, [start]))
    for file, start in starts.items():
        # A directory that is gone can't say which repository it was a worktree of. Its neighbours can.
        is_lost = not os.path.isdir(start) and kin[file] and usual[kin[file]]
        project = _project(_likeliest(usual[kin[file]]) if is_lost else start) or str(archive.folder_of(file))
        if switch.cause(project):
            result.skipped += 1
        else:
            yield file, project


def _likeliest(starts: Counter[str]) -> str:
    return max(starts, key=lambda folder: (os.path.isdir(folder), ".codex" not in folder, starts[folder]))


def _kin(file: Path) -> str:
    """What the transcripts of one project have in common, if anything."""
    if not os.access(file, os.R_OK) or archive.writer_of(file).has_folder_per_project:
        return str(archive.folder_of(file))
    return archive.opened(file).remote()


def _start(file: Path) -> str:
    try:
        return _WORKTREE.sub("", archive.opened(file).start_directory())
    except OSError:
        return ""  # Reading it will report the cause.


def _project(start: str) -> str:
    return places.main_checkout(places.find_checkout(start)) if os.path.isdir(start) else start
