"""Drains now, so that the brief after the compaction holds this session's lessons."""

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store.state import pending


def handle(event: Event, checkout: str) -> None:
    event.cue = "compact"
    pending.append(event)
    background.drain(wait=0)
