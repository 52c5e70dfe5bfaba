"""A background drain's turn at the writer's lock. Quick to import, since a hook may be waiting for the answer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from self_improve.hosts import launch
from self_improve.store.disk import locks
from self_improve.store.problem import Busy

_AWAITED, _QUEUED = 0.1, 300
"""Seconds."""


@contextmanager
def turn(is_queued: bool) -> Iterator[bool]:
    """Whether it has the lock. Behind a busy writer, it leaves the waiting to a process that no hook waits for.

    One of those is enough, since it will read every log. If it gives up, the logs keep for the next session's start.
    """
    with ExitStack() as held:
        try:
            with ExitStack() as queue:
                if is_queued:
                    queue.enter_context(locks.writer(0, name="queue.lock"))
                held.enter_context(locks.writer(_QUEUED if is_queued else _AWAITED))
            has_it = True
        except Busy:
            has_it = False
        if not (has_it or is_queued):
            launch.detached("background-drain", "--queued")
        yield has_it
