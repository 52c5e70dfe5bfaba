"""Reads a user's old transcripts into the ledger."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from self_improve.drain import intake, placing, project_moves
from self_improve.drain.workers import Workers
from self_improve.hosts import archive, reader
from self_improve.store.disk import config, places
from self_improve.store.ledger.ledger import Ledger


@dataclass
class Read:
    files: int = 0
    events: int = 0
    skipped: int = 0
    """Files of projects that are switched off."""
    flaws: list[str] = field(default_factory=list)
    unknown: dict[str, str] = field(default_factory=dict)
    """See `Ledger.unknown_forms`."""
    tied: dict[str, str] = field(default_factory=dict)
    """The repository that was found for each gone folder."""


def about_unknown_forms(forms: dict[str, str]) -> Iterator[str]:
    for form, number in Counter(forms.values()).items():
        first = places.shown(next(file for file, written in forms.items() if written == form))
        which = f"{first} is" if number == 1 else f"{first} and {number - 1} more are"
        yield f"{which} in a form that this version cannot read, from {form}. Upgrade, then run `backfill` again."


def find(paths: list[Path]) -> list[Path]:
    return sorted({file.resolve() for path in paths for file in archive.under(path) if file.is_file()})


def read(book: Ledger, files: list[Path], workers: Workers, advance: Callable[[int], None], here: str = "") -> Read:
    """`here` is a project that gone folders may belong to, even if it has had no session."""
    placed = placing.by_evidence(book, files, here)
    project_moves.join_tied(book, placed.tied)
    result = Read(skipped=len(files) - len(placed.projects), tied=placed.tied)
    keeps_requests = cache(lambda project: config.values(project)["continuity"])
    found = placed.projects.items()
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
    sessions = book.tally.sessions() if grown else []
    keeps_words = cache(lambda project: is_wanted(project) and config.values(project)["continuity"])

    def parts() -> Iterator[intake.TranscriptPart]:
        for file, project in placing.as_known(grown, sessions).items():
            if keeps_words(project) or archive.writer_of(file).database_name == file.name:
                part = intake.read(intake.TranscriptPart(file, project, offsets[file], for_the_judge=True))
                kept = [event for event in part.events if keeps_words(event.project)]
                if kept != part.events:
                    part = replace(part, events=kept, offset=offsets[file], ending="")
                yield part

    return parts()
