"""Finishes what a killed session left, and gives the brief and the place to go on from."""

from self_improve.events.event import Event, Reply
from self_improve.hook import briefing


def handle(event: Event, checkout: str) -> Reply:
    return Reply() if event.has_brief else briefing.at_the_start(event, checkout)
