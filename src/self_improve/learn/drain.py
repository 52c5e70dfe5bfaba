"""From pending logs to entries. It may be killed at any instruction: the next drain ends in the same state."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from self_improve.events import signature
from self_improve.events.event import Event
from self_improve.learn import failures, filing, grouping, intake, statements
from self_improve.learn.filing import Filed
from self_improve.learn.workers import Workers
from self_improve.store import faults, ledger, locks, pending, places
from self_improve.store.ledger import Ledger
from self_improve.store.lesson import Lesson, Sighting
from self_improve.store.problem import Busy

VERSION = signature.VERSION
"""Sessions that an older learner went through are learned again."""


@dataclass
class Drained:
    events: int = 0
    filed: Filed = field(default_factory=Filed)


def drain(attempts: int | None = None) -> Drained:
    """Hold the writer's lock."""
    sizes = pending.sizes()
    with ledger.writing() as book:
        events = sum(intake.from_pending(book, name, size) for name, size in sorted(sizes.items()))
        filed = settle(book, attempts)
        for name in intake.sweep(book):
            sizes.pop(name, None)
    if not filed.problems:
        pending.note_drained(sizes)
    return Drained(events, filed)


def learn(book: Ledger, workers: Workers) -> dict[str, Lesson]:
    sessions = book.unlearned(VERSION)
    for session, found in zip(sessions, workers.map(_sightings, map(book.events, sessions)), strict=True):
        book.set_sightings(session, found, VERSION)
    return grouping.lessons(book.sightings())


def _sightings(events: list[Event]) -> list[Sighting]:
    try:
        return [*failures.sightings(events), *statements.sightings(events)]
    except Exception as error:  # One odd session must not stop every later drain.
        faults.log("drain", f"nothing was learned from session {events[0].session}: {type(error).__name__}: {error}")
        return []


def settle(book: Ledger, attempts: int | None = None, workers: Workers | None = None) -> Filed:
    lessons = learn(book, workers or Workers())
    book.commit()
    changes = book.changes
    filed = filing.file_all(lessons, book, attempts)
    if book.changes != changes:
        # The indexes watch this file. Before the commit in case of a kill, and after it for a hook that came between.
        note_learned()
        book.commit()
        note_learned()
    return filed


def note_learned() -> None:
    places.write_private(places.state("learned"), os.urandom(8).hex(), os.O_TRUNC)


def drain_in_background() -> None:
    try:
        with locks.writer(seconds=60):
            problems = [] if pending.is_drained() else drain(attempts=1).filed.problems
    except Busy:
        return  # The logs keep. The next session start drains them.
    for problem in problems:
        if not isinstance(problem, Busy):
            faults.log("drain", str(problem))
