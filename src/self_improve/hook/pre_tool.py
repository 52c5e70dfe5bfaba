"""Notes where a command starts: the host reports only the directory that it ends in."""

from self_improve.events.event import Event
from self_improve.store import pending


def handle(event: Event, checkout: str) -> None:
    pending.append(event)
