"""Writers take turns."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from self_improve.store.disk import files, leftovers, places
from self_improve.store.problem import Busy

Name = Literal["writer.lock", "queue.lock", "judge.lock", "workers"]
_OURS = leftovers.LOCK_MARK
_STALE_AFTER = 600
_held: set[Path] = set()


def tries() -> int:
    """How often a command tries a lock, a second apart."""
    chosen = os.environ.get("LEARNINGS_LOCK_TRIES", "")
    return max(1, int(chosen)) if chosen.isdecimal() else 5


def seconds_for_a_drain() -> int:
    """A command that drains usually waits for a background drain of the same logs."""
    return 6 * (tries() - 1)


@contextmanager
def writer(seconds: float | None = None, name: Name = "writer.lock", *inside: str) -> Iterator[None]:
    """One writer for each user at a time. The operating system releases this lock when its process dies."""
    places.make_state_dir()
    lock = FileLock(places.state(name, *inside))
    try:
        lock.acquire(timeout=tries() - 1 if seconds is None else seconds, poll_interval=0.02)
    except Timeout:
        raise Busy(f"Busy: another self-improve-hook holds {lock.lock_file}. Nothing changed; try again.") from None
    try:
        with leftovers.tracked() if name == "writer.lock" else nullcontext():
            yield
    finally:
        lock.release()


@contextmanager
def workspace(directory: Path, attempts: int | None = None) -> Iterator[None]:
    """The lock of the older shell scripts, which is held for as long as a file exists. Take `writer` first."""
    lock = directory / ".drain.lock"
    if lock in _held:
        yield
        return
    for attempt in range(attempts or tries()):
        time.sleep(min(attempt, 1))
        if _create(lock) or (_break(lock) and _create(lock)):
            break
    else:
        raise Busy(f"Busy: {lock} is held by another session. Nothing changed; try again, or delete it if none runs.")
    _held.add(lock)
    try:
        yield
    finally:
        _held.remove(lock)
        files.discard(lock)  # One that stays has our mark, and is broken at once.


def _create(lock: Path) -> bool:
    # A link makes the file appear with our mark already in it, so no kill can leave an unmarked one.
    marked = lock.with_name(".drain.lock.new")
    leftovers.note(marked)
    leftovers.note(lock)
    files.remove(marked)
    try:
        with files.patiently(marked, lambda: marked.open("xb")) as file:
            file.write(_OURS)
        try:
            os.link(marked, lock)
        except OSError:  # It is held, or this file system has no links.
            with files.patiently(lock, lambda: lock.open("xb")) as file:
                file.write(_OURS)
    except FileExistsError:
        return False
    except OSError as error:
        error.filename = error.filename or str(lock)  # A full disk names no file.
        raise
    finally:
        files.discard(marked)
    return True


def _break(lock: Path) -> bool:
    try:
        if files.patiently(lock, lock.read_bytes) == _OURS:  # We hold the writer's lock, so its maker is dead.
            files.remove(lock)
            return True
        if not _is_stale(lock):
            return False
        claimed = files.patiently(lock, lambda: lock.replace(lock.with_name(f".drain.lock.claim.{os.getpid()}")))
        if _is_stale(claimed):
            files.discard(claimed)
            return True
        files.patiently(lock, lambda: claimed.replace(lock))  # `rename` fails on Windows if the name is taken.
        return False
    except FileNotFoundError:
        return True


def _is_stale(lock: Path) -> bool:
    """One from the future was made before the clock was put back."""
    return abs(time.time() - lock.stat().st_mtime) > _STALE_AFTER
