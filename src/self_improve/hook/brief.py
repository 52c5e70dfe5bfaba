"""The brief, as a session or a subagent gets it."""

from __future__ import annotations

from self_improve.events import codec
from self_improve.events.event import Event, Reply
from self_improve.hook import background, lessons, reminders
from self_improve.hook.lookup import await_other_sessions, current_index, note_repo, note_settings
from self_improve.hosts import table
from self_improve.hosts.context_window import CROWDED, NEARLY_FULL
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    IndexedBrief = dict[str, Any]
    """See `recall.brief.Brief.for_the_index`."""


def whole(event: Event, checkout: str) -> str:
    """The brief for an agent that has had none, with nothing else that belongs to a session's start."""
    return _served(_fitting(event, current_index(checkout, event)), event, Seen(event.session))


def at_the_start(event: Event, checkout: str) -> Reply:
    """The brief and the place to go on from, for a session that starts, is resumed or was compacted."""
    seen = Seen(event.session)
    index = _begin_context(event, checkout, seen)
    brief = _fitting(event, index)
    if event.resumes == "resume" and table.named(event.host).keeps_the_brief:
        text = _only_the_new(brief, event, seen)
    else:
        text = _served(brief, event, seen)
    reminders.note_signs(event, seen, index)
    return _reply(event, index, text)


def for_a_turn(event: Event, checkout: str) -> Reply:
    """The same for a host that needs the brief in every turn's system prompt. A lesson counts as served once."""
    seen, repeated = Seen(event.session), set()
    if event.fresh:
        index = _begin_context(event, checkout, seen)
    else:
        await_other_sessions(event, seen)
        index = current_index(checkout, event)
        repeated = {name for name, _ in lessons.told(seen, lessons.IN_CONTEXT)}
    brief = _fitting(event, index)
    text = _served(brief, event, seen, repeated)
    reminders.note_signs(event, seen, index)
    return _reply(event, index, _pinned(text, brief["version"], seen))


def _begin_context(event: Event, checkout: str, seen: Seen) -> Index:
    background.drain(wait=5)
    if event.fresh and not event.agent and seen.served():
        seen.add("emptied")
    index = current_index(checkout, event)
    lessons.note_known(seen, index)
    note_settings(index, seen)
    note_repo(index, seen)
    return index


def _fitting(event: Event, index: Index) -> IndexedBrief:
    """The brief of the size for which the context has room."""
    key = "brief"
    if event.pressure >= NEARLY_FULL:
        key = "brief:minimal"
    elif event.pressure >= CROWDED:
        key = "brief:reduced"
    brief: IndexedBrief = index.get(key)
    return brief


def _served(brief: IndexedBrief, event: Event, seen: Seen, repeated: set[str] | None = None) -> str:
    lines = lessons.serve("brief", brief["lessons"], event, seen, repeated)
    return "\n".join(filter(None, [*brief["opening"], lines, *brief["closing"]]))


def _only_the_new(brief: IndexedBrief, event: Event, seen: Seen) -> str:
    """Serves the lessons that a resumed session has not had. Its context still holds the brief that it began with."""
    had = {version for _, version in lessons.told(seen, ("brief",), since_emptied=True)}
    new = [(name, version, line) for name, version, line in brief["lessons"] if version not in had]
    if had and not new:
        return ""
    return _served(brief | {"lessons": new}, event, seen)


def _pinned(text: str, version: str, seen: Seen) -> str:
    """The system prompt's text of this version of the brief.

    Any change to a system prompt voids the provider's cache, and a new count or order is not worth that.
    """
    pinned_version, _, pinned_text = "".join(seen.all("pinned")[-1:]).partition(" ")
    if pinned_version == version:
        try:
            return str(codec.loads(pinned_text))
        except ValueError:
            pass  # The note is damaged, so it is written again.
    seen.add("pinned", f"{version} {codec.dumps(text)}")
    return text


def _reply(event: Event, index: Index, text: str) -> Reply:
    reply = Reply()
    if (event.fresh or event.resumes) and index.get("settings")["continuity"]:
        from self_improve.hook import recovery

        reply.context = recovery.place_to_go_on(event)
    reply.brief = text
    if event.resumes == "resume":
        host = table.named(event.host)
        if host.still_holds(event.transcript, reply.brief):
            reply.brief = ""
        if host.still_holds(event.transcript, reply.context):
            reply.context = ""
    return reply
