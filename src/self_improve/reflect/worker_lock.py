"""The lock of whoever asks the judge or the evaluator. No hook needs it, so it may be held while a model thinks."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from self_improve.store.disk import locks, places
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Busy

_LONGEST_WAIT = 1800
"""Seconds that one background worker waits for another."""


@contextmanager
def held(seconds: float | None = None) -> Iterator[None]:
    """Takes the lock, or raises `Busy` after so many seconds."""
    with locks.writer(seconds, name="judge.lock"):
        yield


@contextmanager
def held_in_turn(work: str) -> Iterator[None]:
    """Takes the lock for a background worker, or raises `Busy` at once if one with the same `work` runs or waits.

    The wait ends after a purge, since each try at the lock would make the state directory again.
    """
    deadline = time.monotonic() + _LONGEST_WAIT
    with locks.writer(0, "workers", work), ExitStack() as stack:
        while True:
            stop_if_purged()
            try:
                stack.enter_context(held(seconds=0))
                break
            except Busy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)
        yield


@contextmanager
def writing() -> Iterator[Ledger]:
    """Opens the ledger between two requests. Hooks need the writer's lock, so no model may be asked inside this."""
    stop_if_purged()
    with locks.writer(seconds=300), ledger.writing() as book:
        yield book


def stop_if_purged() -> None:
    if not os.path.isdir(places.state_dir()):
        raise Busy("The state has been purged meanwhile, so no model is asked any more.")
