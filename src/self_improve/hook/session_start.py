"""Finishes what a killed session left, and gives the brief and the place to go on from."""

from self_improve.events.event import Event, Reply
from self_improve.hook import brief, released_lines


def handle(event: Event, checkout: str) -> Reply:
    if event.host == "claude":
        released_lines.renew_if_due()
    return Reply() if event.has_brief else brief.at_the_start(event, checkout)
