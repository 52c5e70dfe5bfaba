"""The brief, as a session or a subagent gets it."""

from self_improve.events.event import Reply
from self_improve.hook.lookup import current_index
from self_improve.store.seen import Seen


def brief(checkout: str, seen: Seen | None = None) -> Reply:
    text, names = current_index(checkout).get("brief")
    if seen and names:
        seen.add("recalled", " ".join(names))
    return Reply(text)
