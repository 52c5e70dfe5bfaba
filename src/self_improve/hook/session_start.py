"""Finishes what a killed session left, and gives the brief."""

from self_improve.events.event import Event, Reply
from self_improve.hook import briefing


def handle(event: Event, checkout: str) -> Reply:
    return Reply(briefing.at_the_start(event, checkout))
