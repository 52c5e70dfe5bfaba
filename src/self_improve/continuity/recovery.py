"""What a session is told after a compaction, a resume or a crash."""

from __future__ import annotations

from self_improve.continuity import session as sessions
from self_improve.continuity.session import Session
from self_improve.events import clock
from self_improve.store.ledger import ledger
from self_improve.text.excerpt import code

_BYTES = 1500
_OWN = "Self-improve kept this session's place."
_INHERITED = (
    "Self-improve: an earlier session here stopped unfinished ({}). What follows is that session's. "
    "Do not carry it on unless the user asks."
)


def of_session(name: str, only_if_unfinished: bool = False) -> str:
    with ledger.reading() as book:
        session = sessions.load(book, name)
    return "" if only_if_unfinished and not session.open_entries else text(session)


def of_the_dead(names: list[str], since: float) -> str:
    """The one that matters most. `resume --session` has the others."""
    with ledger.reading() as book:
        dead = [sessions.load(book, name) for name in names]
    dead = [
        session
        for session in dead
        if session.events and session.events[-1].time > since and (session.open_entries or session.was_cut_off)
    ]
    last = max(dead, key=lambda session: (bool(session.open_entries), session.events[-1].time), default=None)
    return text(last, _INHERITED.format(clock.minute(last.events[-1].time))) if last else ""


def text(session: Session, opening: str = _OWN) -> str:
    """The task and the open WAL entries are always there. The rest fills a budget, the user's words first."""
    lines = [
        f"{label}: {request}" for label, request in zip(("Task", "Latest request"), session.requests, strict=False)
    ]
    for entry in session.open_entries[-3:]:
        lines.append(
            f"Open WAL entry, {clock.minute(entry.intent.time)}: {entry.operation} is PENDING, and may have run in "
            f"whole or in part. It affects {entry.resources}. Rollback: {entry.rollback}. Check before you repeat it."
        )
    done = [entry.operation for entry in session.log if entry.status == "COMMITTED"]
    said = [note.text for note in session.notes("constraint", "preference", "decision")]
    steps = [step.line for step in reversed(session.open_steps)]
    groups = {
        "The user said, oldest first:": said,
        f"Steps left ({len(session.steps) - len(steps)} done):": steps,
        "Already run, so do not repeat:": done[-3:],
        "Files touched:": [", ".join(code(file, 80) for file in session.files[-8:])] if session.files else [],
        "Names:": [", ".join(dict.fromkeys(note.text.partition(": ")[0] for note in session.notes("name")[-12:]))],
    }
    room, left_out = _BYTES, len(session.open_entries[:-3])
    for title, items in groups.items():
        kept: list[str] = []
        # How a session began often rules all of it, so the first few go before the latest.
        for item in filter(None, dict.fromkeys([*(items[:3] if items is said else []), *reversed(items)])):
            size = len(item.encode()) + 3
            if size <= room:
                kept.append(item)
                room -= size
            else:
                left_out += 1
        kept = sorted(kept, key=items.index, reverse=title.startswith("Steps"))
        lines += [title, *(f"- {item}" for item in kept)] if kept else []
    if left_out:
        lines.append(f"{left_out} more left out; `self-improve-hook resume --session {session.id} --json` has all.")
    return "\n".join([opening, *lines]) if lines else ""


def record(session: Session) -> dict[str, object]:
    log = [
        {
            "time": clock.stamp(entry.intent.time),
            "command": entry.intent.text,
            **{name: getattr(entry, name) for name in ("resources", "blast_radius", "rollback", "status", "remark")},
        }
        for entry in session.log
    ]
    return {
        "session": session.id,
        "task": next(iter(session.requests), None),
        "latest_request": next(reversed(session.requests), None),
        **{
            f"{kind}s": [event.text for event in session.notes(kind)]
            for kind in ("constraint", "preference", "decision", "name")
        },
        "steps": [{"text": step.text, "status": step.status} for step in session.steps.values()],
        "files": session.files,
        "wal": log,
    }
