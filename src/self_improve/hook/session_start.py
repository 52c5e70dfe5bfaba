"""Finishes what a killed session left, and gives the brief."""

from self_improve.events.event import Event, Reply
from self_improve.hook import background
from self_improve.hook.briefing import brief
from self_improve.store.seen import Seen


def handle(event: Event, checkout: str) -> Reply:
    seen = Seen(event.session)
    background.drain(wait=5)
    if event.fresh and seen.all("recalled"):
        seen.add("emptied")
    return brief(event, checkout, seen)
