"""Keeps the ledger small: old sessions give up their events. Hold the writer's lock."""

from __future__ import annotations

import os

from self_improve.events import clock
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson, Sighting

_AT_ONCE = 30_000
"""Events. A hook may be waiting for this drain, so the rest is left to the next."""


def rotate(book: Ledger, lessons: dict[str, Lesson], learned_by: int) -> None:
    """`lessons` are all that the sightings add up to, candidates too."""
    sessions = book.archive.due(clock.now(), learned_by)
    if not sessions:
        return
    evidence = {(seen.session, seen.event) for lesson in lessons.values() for seen in lesson.sightings}

    def matters(seen: Sighting) -> bool:
        """The last two bear on how other sightings are grouped."""
        return (seen.session, seen.event) in evidence or bool(seen.fix) or seen.everywhere

    book.purge.overwrite_what_is_deleted()
    gone = 0
    for session in sessions:
        gone += book.archive.take(session, matters)
        if gone > _AT_ONCE:
            break
    for file in book.files_read():
        if not os.path.exists(file):  # If it comes back, its events are known by their fingerprints.
            book.set_offset(file, 0)
            book.set_offset(file, 0, for_the_judge=True)
    book.commit()
    book.archive.give_back_space()
