"""Drains. A host may allow this hook as little as 1.5 seconds."""

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store import pending


def handle(event: Event, checkout: str) -> None:
    pending.append(event)
    background.drain(wait=1.2)
