"""Notices an editor that saves a file just as we replace it. Only Linux can tell; elsewhere these do nothing."""

from __future__ import annotations

import os
import signal
import sys
import time
from pathlib import Path

from self_improve.store.problem import Busy

_PATIENCE = 2.0
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def wait_for(path: Path) -> None:
    """Until no program has the file open for writing. An editor that saves in place empties it first."""
    deadline = time.monotonic() + _PATIENCE
    while is_being_written(path):
        if time.monotonic() > deadline:
            raise Busy(f"{path} is open for writing in another program. Close that program, and try again.")
        time.sleep(0.005)


def is_being_written(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            if _gets_a_lease(file.fileno(), alone=False):
                return False
        import tempfile

        with tempfile.TemporaryFile(dir=path.parent) as unused:  # NFS refuses every lease.
            return _gets_a_lease(unused.fileno(), alone=True)
    except OSError:  # It is not there, or not ours, or its file system has no leases.
        return False


def _gets_a_lease(descriptor: int, alone: bool) -> bool:
    """The kernel refuses one while the file is open for writing. It ends when the descriptor is closed."""
    if sys.platform == "linux":
        import fcntl

        # Whoever opens the file meanwhile has us signalled, and the usual SIGIO would kill us.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_WRLCK if alone else fcntl.F_RDLCK)
        except BlockingIOError:
            return False
    return True


def swap(one: Path, other: Path) -> bool:
    """Exchanges two files in one step, if the system can. Unlike a rename, it lets us see what we replaced."""
    if sys.platform == "linux":
        try:
            from ctypes import CDLL

            status = CDLL(None).renameat2(_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other), _RENAME_EXCHANGE)
        except (ImportError, AttributeError, OSError):
            return False
        return bool(status == 0)
    return False
