"""Passes a lesson from the session that learns it to the project's other open sessions."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hook import background
from self_improve.store.state import pending
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen

_AT_ONCE, _A_SESSION = 2, 6


def catch_up(event: Event, seen: Seen) -> None:
    """Waits for a drain only if another session has seen something that may be a lesson, and only once for that."""
    others = [note for session, note in pending.promising(event.project) if session != event.session]
    if others and others[-1] not in seen.all("awaited"):
        seen.add("awaited", others[-1])
        background.drain(wait=3)


def note_known(seen: Seen, index: Index) -> None:
    """What was there when the session began is no news, even if it did not fit the brief."""
    seen.add("known", " ".join(name for name, _, _ in index.get("recent") or ()))


def news(event: Event, seen: Seen, index: Index) -> str:
    recent = index.get("recent") if seen.all("known") and not event.agent else None
    if not recent:
        return ""
    known = " ".join(note for kind in ("known", "recalled", "hinted", "shared") for note in seen.all(kind)).split()
    fresh = [(name, line) for name, sessions, line in recent if name not in known and event.session not in sessions]
    fresh = fresh[: max(0, min(_AT_ONCE, _A_SESSION - len(seen.all("shared"))))]
    for name, _ in fresh:
        seen.add("shared", name)
        seen.add("recalled", name)
        seen.note_shown([name], event.time)
    return "\n".join(f"self-improve: learned since this session began. {line}" for _, line in fresh)
