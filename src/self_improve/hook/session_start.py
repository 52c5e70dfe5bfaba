"""Finishes what a killed session left, and gives the brief and the place to go on from."""

from self_improve.events.event import Event, Reply
from self_improve.hook import briefing, rewiring


def handle(event: Event, checkout: str) -> Reply:
    if event.host == "claude":
        rewiring.if_due()
    return Reply() if event.has_brief else briefing.at_the_start(event, checkout)
