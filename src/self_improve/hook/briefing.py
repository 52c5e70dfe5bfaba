"""The brief, as a session or a subagent gets it."""

from self_improve.events.event import Event
from self_improve.hook import background, sharing
from self_improve.hook.lookup import current_index
from self_improve.store.seen import Seen


def at_the_start(event: Event, checkout: str) -> str:
    seen = Seen(event.session)
    background.drain(wait=5)
    if event.fresh and seen.all("recalled"):
        seen.add("emptied")
    sharing.note_known(seen, current_index(checkout, event))
    return brief(event, checkout, seen)


def once_more(event: Event, checkout: str) -> str:
    """For a host that needs it in every turn."""
    seen = Seen(event.session)
    sharing.catch_up(event, seen)
    return brief(event, checkout, seen, counted=" ".join(seen.all("recalled")))


def brief(event: Event, checkout: str, seen: Seen, counted: str = "") -> str:
    text, names = current_index(checkout, event).get("brief")
    names = [name for name in names if name not in counted]
    if names:
        seen.note_shown(names, event.time)
    if names and not event.agent:
        seen.add("recalled", " ".join(names))
    return str(text)
