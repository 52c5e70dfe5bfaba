"""Spreads a long job over the machine's cores."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST = 6


class Workers:
    """With no pool, the jobs run here."""

    def __init__(self, pool: Executor | None = None) -> None:
        self._pool = pool

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """In order. Only a few jobs are under way at a time, so memory does not grow with their number."""
        under_way: deque[Future[Result]] = deque()
        for job in jobs:
            if not self._pool:
                yield function(job)
                continue
            under_way.append(self._pool.submit(function, job))
            if len(under_way) > 2 * _MOST:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


@contextmanager
def started(worthwhile: bool) -> Iterator[Workers]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    cores, pool = min(os.cpu_count() or 1, _MOST), None
    try:
        if worthwhile and cores > 1:
            pool = ProcessPoolExecutor(cores, get_context("spawn"), initializer=_follow_parent)
    except (OSError, NotImplementedError):
        pass  # Some sandboxes have no semaphores.
    try:
        yield Workers(pool)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl+C is the parent's to handle, and a worker must not outlive it even if it is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
