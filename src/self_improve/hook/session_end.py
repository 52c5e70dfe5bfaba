"""Drains. A host may allow this hook as little as 1.5 seconds."""

import os

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store.disk import places
from self_improve.store.state import index, open_sessions, pending
from self_improve.store.state.seen import Seen

_LITTLE = 80_000


def handle(event: Event, checkout: str) -> None:
    if event.ends:
        event.cue = "end"
        if Seen(event.session).all("wal"):
            open_sessions.note(event.project, event.session, open_sessions.ENDED, event.time)
        else:
            open_sessions.drop(event.project, event.session)
    pending.append(event)
    background.drain(wait=1.2 if _is_quick(event, checkout) else 0)


def _is_quick(event: Event, checkout: str) -> bool:
    """A short drain is waited for, since a container may stop with its host. A long one would only keep the user."""
    logs = [places.state("pending", name) for name in pending.logs_of(event.session)]
    files = [*logs, index.path_of(checkout, event.host, is_overheard=False)]
    return sum(os.path.getsize(file) for file in files if os.path.exists(file)) < _LITTLE
