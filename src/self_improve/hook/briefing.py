"""The brief, as a session or a subagent gets it."""

from self_improve.events import codec
from self_improve.events.digest import digest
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
    text = brief(event, index, seen)
    return _reply(event, index, _the_news_in(text, event, seen) if table.named(event.host).keeps_the_brief else text)


def _the_news_in(text: str, event: Event, seen: Seen) -> str:
    """A resumed session still has the brief that it began with."""
    had = "".join(seen.all("briefed")[-1:]).split() if event.resumes == "resume" else []
    lines = {line: digest(_bare(line)) for line in text.split("\n") if line.startswith("- ")}
    if (lines or seen.all("briefed")) and not event.agent:
        seen.add("briefed", " ".join({*had, *lines.values()}))
    if had and set(lines.values()).issubset(had):
        return ""
    return "\n".join(line for line in text.split("\n") if lines.get(line) not in had)


def _bare(line: str) -> str:
    """Without its count and its place, which change while the lesson does not."""
    words, _, origin = line.rpartition(" (")
    return line if not words else words if origin.startswith("seen ") else f"{words} {origin.partition(';')[0]}"


def for_a_turn(event: Event, checkout: str) -> Reply:
    """For a host that needs it in every turn."""
    if event.fresh:
        reply = at_the_start(event, checkout)
        reply.brief = _as_before(reply.brief, Seen(event.session))
        return reply
    seen = Seen(event.session)
    sharing.catch_up(event, seen)
    index = current_index(checkout, event)
    text = brief(event, index, seen, counted=" ".join(seen.all("recalled")))
    return _reply(event, index, _as_before(text, seen))


def _as_before(text: str, seen: Seen) -> str:
    """Any change to a system prompt voids the provider's cache, so a new count or order is not worth one."""
    try:
        before = str(codec.loads("".join(seen.all("pinned")[-1:]) or '""'))
    except ValueError:
        before = ""
    if set(map(_bare, before.split("\n"))) == set(map(_bare, text.split("\n"))):
        return before
    seen.add("pinned", codec.dumps(text))
    return text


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
