"""Keeps what a session would lose in a compaction."""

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
    kept = (
        Event(kind="note", id=digest(f"{it} {text} {event.time}"), cue=it, text=text, **fields) for it, text in notes
    )
    pending.append(*kept)
    if any(kind not in ("request", "name") for kind, _ in notes):
        seen.add("unrendered")


def exchange(event: Event, speaker: NoteCue) -> list[tuple[NoteCue, str]]:
    return [(speaker, one_line(redacted(event.text, 900), 400))] if event.pressure >= CROWDED and event.text else []
