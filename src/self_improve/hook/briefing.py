"""The brief, as a session or a subagent gets it."""

from self_improve.events.event import Event, Reply
from self_improve.hook.lookup import current_index
from self_improve.store.seen import Seen


def brief(event: Event, checkout: str, seen: Seen) -> Reply:
    text, names = current_index(checkout).get("brief")
    if names:
        seen.note_shown(names, event.time)
    if names and not event.agent:
        seen.add("recalled", " ".join(names))
    return Reply(text)
