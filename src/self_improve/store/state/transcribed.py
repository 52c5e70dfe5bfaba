"""A marker for each session whose ordinary calls are left to its transcript, so that they start no Python.

The gates in the shell look for it by the session's id. Without it, every call is recorded by its hooks.
"""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.events.digest import file_name
from self_improve.events.event import Event
from self_improve.store.disk import places

_KEPT = ("host", "session", "project", "transcript", "unattended")


def _marker(session: str) -> str:
    return places.state("transcribed", session) if session.replace("-", "").isalnum() else ""


def is_on(session: str) -> bool:
    return os.path.exists(_marker(session))


def begin(event: Event) -> None:
    if marker := _marker(event.session):
        places.write_private(marker, codec.dumps({name: getattr(event, name) for name in _KEPT}), os.O_TRUNC)


def end(session: str) -> None:
    try:
        os.remove(_marker(session))
    except OSError:
        pass  # Another hook has done it.


def sessions() -> list[str]:
    """Of all profiles."""
    folder = places.state("transcribed")
    return os.listdir(folder) if os.path.isdir(folder) else []


def ahead_of_its_log(session: str) -> Event | None:
    """If the session has gone on since its last hook: a mark for its log, which has a drain read the transcript."""
    try:
        mark = Event(kind="mark", **codec.loads(places.read_private(_marker(session))))
        files = [mark.transcript]
        for folder, _, names in os.walk(os.path.splitext(mark.transcript)[0]):  # Its subagents'.
            files += (os.path.join(folder, name) for name in names)
        mark.time = max(map(os.path.getmtime, files))
        return mark if mark.time > os.path.getmtime(log_of(session)) else None
    except (OSError, ValueError, TypeError):
        return None  # It is being written or removed, or its log is another profile's.


def log_of(session: str) -> str:
    """Windows has several, but no gates."""
    return places.state("pending", f"{file_name(session)}.jsonl")
