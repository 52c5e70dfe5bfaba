"""Gives a subagent the brief, since it does not see what its parent was told at the start."""

from self_improve.events.event import Event, Reply
from self_improve.hook import brief, reminders
from self_improve.hook.lookup import current_index
from self_improve.store.state.seen import Seen


def handle(event: Event, checkout: str) -> Reply:
    text = brief.whole(event, checkout)
    reminders.note_signs(event, Seen(event.session), current_index(checkout, event))
    return Reply(text)
