"""Keeps the ledger small: old sessions give up their events. Hold the writer's lock."""

from __future__ import annotations

import os
from functools import partial

from self_improve.events import clock
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.sighting import Sighting

_AT_ONCE = 30_000
"""Events. A hook may be waiting for this drain, so the rest is left to the next."""


def rotate(book: Ledger, learned_by: int) -> None:
    sessions = book.archive.due(clock.now(), learned_by)
    if not sessions:
        return
    book.purge.overwrite_what_is_deleted()
    gone = 0
    for session in sessions:
        gone += book.archive.take(session, partial(_matters, book.lessons.events_in(session)))
        if gone > _AT_ONCE:
            break
    for file in book.files_read():
        if not os.path.exists(file):  # If it comes back, its events are known by their fingerprints.
            book.set_offset(file, 0)
            book.set_offset(file, 0, for_the_judge=True)
    book.commit()
    book.archive.give_back_space()


def _matters(evidence: set[str], seen: Sighting) -> bool:
    """A sighting with a fix, or about the machine, bears on how others are grouped even where it is no evidence."""
    return seen.event in evidence or bool(seen.fix) or seen.everywhere
