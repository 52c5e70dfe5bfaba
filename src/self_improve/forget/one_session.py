"""Removes what was recorded of one session. Hold the writer's lock."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from self_improve.continuity import memory_files
from self_improve.drain import intake
from self_improve.events.digest import file_name
from self_improve.forget import eraser, traces
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.disk import files, places
from self_improve.store.entries import erasure
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import pending
from self_improve.text.stored_forms import Phrases


def taught(book: Ledger, near: list[Workspace], session: str) -> list[KnownEntry]:
    """The entries that were learned from this session alone."""
    found = catalog.load(near, book=book).known
    return [known for known in found if known.lesson and {seen.session for seen in known.evidence} == {session}]


def forget(book: Ledger, near: list[Workspace], checkout: str, session: str) -> list[str]:
    """Returns why some files could not be changed."""
    for name, size in pending.sizes().items():
        if name in pending.logs_of(session):
            intake.from_pending(book, name, size)
    memory_files.take_out(book, session)
    problems: list[str] = []
    while known := next(iter(taught(book, near, session)), None):  # Each removal moves the lines of the others.
        if problems := eraser.forget(book, traces.find(book, near, checkout, known.entry)):
            break
    problems += _forget_the_deleted(book, near, checkout, session)
    for name in pending.logs_of(session):
        erasure.blank_lines(Path(places.state("pending", name)), lambda line: True)
    with suppress(OSError):
        files.remove(Path(places.state("seen", file_name(session) + ".v1")))
    rest = traces.Traces(Phrases([]), Phrases([]), [], events=ledger.decoded(book.records(session)))
    return problems + eraser.forget(book, rest)


def _forget_the_deleted(book: Ledger, near: list[Workspace], checkout: str, session: str) -> list[str]:
    """A daily note may still quote a lesson of this session whose entry the user has deleted."""
    problems = []
    for lesson in book.lessons.of_session(session):
        if lesson.written and lesson.sessions == 1 and (words := traces.telling_start(lesson.words.summary)):
            found = traces.find(book, near, checkout, words)
            if not found.entries:  # Otherwise the words are another entry's too.
                problems += eraser.forget(book, found)
    return problems
