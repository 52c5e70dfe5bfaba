"""Drains now, so that the brief after the compaction holds this session's lessons."""

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen


def handle(event: Event, checkout: str) -> None:
    event.cue = "compact"
    pending.append(event)
    # Claude Code can be set to cut its transcript at a compaction, so calls that are only there have to be read first.
    background.drain(wait=8 if Seen(event.session).all("transcribed") else 0)
