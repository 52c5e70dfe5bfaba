"""Drains. A host may allow this hook as little as 1.5 seconds."""

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store.state import open_sessions, pending
from self_improve.store.state.seen import Seen


def handle(event: Event, checkout: str) -> None:
    if event.ends:
        event.cue = "end"
        if Seen(event.session).all("wal"):
            open_sessions.note(event.project, event.session, open_sessions.ENDED, event.time)
        else:
            open_sessions.drop(event.project, event.session)
    pending.append(event)
    # A short drain is waited for, since a container may stop with its host.
    background.drain(wait=1.2 if background.is_quick(event, checkout) else 0)
