"""Notes of what a session would lose in a compaction, from which the drain writes its session state."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts.context_window import CROWDED
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import one_line, redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import NoteCue


def add(event: Event, notes: list[tuple[NoteCue, str]], seen: Seen) -> None:
    fields = {name: getattr(event, name) for name in ("host", "session", "time", "project", "unattended")}
    kept = []
    for cue, text in notes:
        kept.append(Event(kind="note", id=digest(f"{cue} {text} {event.time}"), cue=cue, text=text, **fields))
    pending.append(*kept)
    if any(cue not in ("request", "name") for cue, _ in notes):
        seen.add("unrendered")


def exchange(event: Event, speaker: NoteCue) -> list[tuple[NoteCue, str]]:
    """The note of a prompt or a reply, which is kept only while the context is crowded."""
    if event.pressure < CROWDED or not event.text:
        return []
    return [(speaker, one_line(redacted(event.text, 900), 400))]
