"""A subagent does not see what its parent was told at the start."""

from self_improve.events.event import Event, Reply
from self_improve.hook.briefing import brief
from self_improve.hook.lookup import current_index
from self_improve.store.state.seen import Seen


def handle(event: Event, checkout: str) -> Reply:
    return Reply(brief(event, current_index(checkout, event), Seen(event.session)))
