"""Drains. A host may allow this hook as little as 1.5 seconds."""

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store import open_sessions, pending
from self_improve.store.seen import Seen


def handle(event: Event, checkout: str) -> None:
    if event.ends:
        event.cue = "end"
        if Seen(event.session).all("wal"):
            open_sessions.note(event.project, event.session, open_sessions.ENDED, event.time)
        else:
            open_sessions.drop(event.project, event.session)
    pending.append(event)
    background.drain(wait=1.2)
