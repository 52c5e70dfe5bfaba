"""Gives a subagent the brief, since it does not see what its parent was told at the start."""

from self_improve.events.event import Event, Reply
from self_improve.hook import brief


def handle(event: Event, checkout: str) -> Reply:
    return Reply(brief.whole(event, checkout))
