"""One session's section of SESSION-STATE.md and of working-buffer.md. Each list has a bound."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.continuity.session import Session
from self_improve.continuity.wal import Entry
from self_improve.events import clock
from self_improve.store.entries.edits import inert
from self_improve.store.entries.workspace import Project
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.events.event import NoteCue


_MOST = 25
_STATE: dict[NoteCue, str] = {
    "constraint": "Corrections and constraints",
    "preference": "Preferences",
    "decision": "Decisions",
    "name": "Key proper nouns",
}


def state(session: Session) -> list[str]:
    parts = {
        title: [
            f"- {inert(note.text) if kind == 'name' else f'{clock.day(note.time)} — {note.text}'}"
            for note in session.notes(kind)[-_MOST:]
        ]
        for kind, title in _STATE.items()
    }
    return _section(session, parts)


def buffer(session: Session) -> list[str]:
    """A session that ended with nothing unfinished needs none, unless it destroyed something."""
    if session.has_ended and not (session.log or session.open_steps):
        return []
    shown = [entry for entry in session.log if entry in session.log[-8:] or entry in session.open_entries[-8:]]
    speakers = {"user": "Human", "agent": "Agent"}
    parts = {
        "Current Task": [f"- {request}" for request in session.requests],
        "Progress": [f"- {step.line}" for step in session.steps.values()][-_MOST:],
        "Files touched": [f"- {code(file, 160)}" for file in session.files[-_MOST:]],
        "WAL Log": [line for entry in shown for line in _wal(entry)],
        "Exchanges": [
            f"- {clock.minute(event.time)} {speakers[event.cue]}: {event.text}" for event in session.exchanges
        ],
    }
    return _section(session, parts)


def _wal(entry: Entry) -> list[str]:
    """The older scripts look for a line that is exactly `**Status**: PENDING`."""
    fields = {
        "Operation": entry.operation,
        "Affected resources": entry.resources,
        "Blast radius": entry.blast_radius,
        "Rollback": entry.rollback,
        "Status": entry.status,
        "Note": entry.remark,
    }
    lines = [f"**{name}**: {value}" for name, value in fields.items() if value]
    return ["", f"#### WAL Entry — {clock.minute(entry.intent.time)}", *lines]


def _section(session: Session, parts: dict[str, list[str]]) -> list[str]:
    body = [line for title, lines in parts.items() if lines for line in ("", f"### {title}", *lines)]
    title = f"## {Project(session.project).name}, session {session.id[:8]}"
    if session.has_ended:
        title += " (ended)"
    return [title, f"Last updated: {clock.minute(session.events[-1].time)}", *body] if body else []
