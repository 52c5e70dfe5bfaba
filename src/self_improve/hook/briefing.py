"""The brief, as a session or a subagent gets it."""

from self_improve.events.event import Event, Reply
from self_improve.hook import background, sharing
from self_improve.hook.lookup import current_index, note_repo, note_settings
from self_improve.hosts import table
from self_improve.hosts.context_window import CROWDED, NEARLY_FULL
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen


def at_the_start(event: Event, checkout: str) -> Reply:
    seen = Seen(event.session)
    background.drain(wait=5)
    if event.fresh and seen.all("recalled"):
        seen.add("emptied")
    index = current_index(checkout, event)
    sharing.note_known(seen, index)
    note_settings(index, seen)
    note_repo(index, seen)
    return _reply(event, index, brief(event, index, seen))


def once_more(event: Event, checkout: str) -> Reply:
    """For a host that needs it in every turn."""
    seen = Seen(event.session)
    sharing.catch_up(event, seen)
    index = current_index(checkout, event)
    return _reply(event, index, brief(event, index, seen, counted=" ".join(seen.all("recalled"))))


def _reply(event: Event, index: Index, text: str) -> Reply:
    reply = Reply()
    if (event.fresh or event.resumes) and index.get("settings")["continuity"]:
        from self_improve.hook import recovering

        reply.context = recovering.recovery(event)
    reply.brief = text
    if event.resumes == "resume":
        host = table.named(event.host)
        if host.still_holds(event.transcript, reply.brief):
            reply.brief = ""
        if host.still_holds(event.transcript, reply.context):
            reply.context = ""
    return reply


def brief(event: Event, index: Index, seen: Seen, counted: str = "") -> str:
    size = ":minimal" if event.pressure >= NEARLY_FULL else ":reduced" if event.pressure >= CROWDED else ""
    text, names = index.get(f"brief{size}")
    names = [name for name in names if name not in counted]
    if names:
        seen.note_shown(names, event.time)
    if names and not event.agent:
        seen.add("recalled", " ".join(names))
    return str(text)
