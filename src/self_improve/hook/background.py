"""Starts a drain, if there is anything to drain."""

import os

from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.store.state import index, pending

_LITTLE = 80_000


def drain(wait: float) -> None:
    if not pending.is_drained():
        from self_improve.hosts.launch import detached

        detached("background-drain", *(["--awaited"] if wait else []), wait=wait)


def is_quick(event: Event, checkout: str) -> bool:
    """Waiting for a long one would only keep the user."""
    logs = [places.state("pending", name) for name in pending.logs_of(event.session)]
    files = [*logs, index.path_of(checkout, event.host, has_other_readers=False)]
    return sum(os.path.getsize(file) for file in files if os.path.exists(file)) < _LITTLE
