"""A marker for each session whose ordinary calls are left to its transcript, so that they start no Python.

The gates in the shell look for it by the session's id. Without it, every call is recorded by its hooks. While the
session is also `watched`, the end of each command is, and if that marker has any text, of all calls but those that only
read. The shell notes a change of the plan in `planned`.
"""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.events.digest import file_name
from self_improve.events.event import Event
from self_improve.store.disk import markers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Watch = Literal["commands", "all"]

_KEPT = ("host", "session", "project", "transcript", "unattended")


def _marker(session: str, kind: Literal["transcribed", "watched", "planned"] = "transcribed") -> str:
    return places.state(kind, session) if session.replace("-", "").isalnum() else ""


def watched(session: str) -> Watch | None:
    marker = _marker(session, "watched")
    if not os.path.exists(marker):
        return None
    return "all" if markers.read(marker) else "commands"


def begin(event: Event) -> None:
    if marker := _marker(event.session):
        markers.replace(marker, codec.dumps({name: getattr(event, name) for name in _KEPT}))
        os.makedirs(places.state("planned"), 0o700, exist_ok=True)


def watch(session: str, what: Watch | None) -> None:
    if what and (marker := _marker(session, "watched")):
        markers.replace(marker, "" if what == "commands" else what)
    else:
        markers.remove(_marker(session, "watched"))


def has_planned(session: str) -> bool:
    """Whether the session's plan has changed since this was last asked."""
    return markers.remove(_marker(session, "planned"))


def end(session: str) -> None:
    for kind in ("transcribed", "watched", "planned"):
        markers.remove(_marker(session, kind))


def sessions() -> list[str]:
    """The sessions of all profiles whose calls are left to their transcripts."""
    return markers.names_in(places.state("transcribed"))


def ahead_of_its_log(session: str) -> Event | None:
    """If the session has gone on since its last hook: a mark for its log, which has a drain read the transcript."""
    try:
        mark = Event(kind="mark", **codec.loads(markers.read(_marker(session))))
        mark.transcript = where_now(mark.transcript)
        files = [mark.transcript]
        for folder, _, names in os.walk(os.path.splitext(mark.transcript)[0]):  # Its subagents'.
            files += (os.path.join(folder, name) for name in names)
        mark.time = max(map(os.path.getmtime, files))
        return mark if mark.time > os.path.getmtime(log_of(session)) else None
    except (OSError, ValueError, TypeError):
        return None  # It is being written or removed, or its log is another profile's.


def where_now(transcript: str) -> str:
    """When a session enters or leaves a worktree, Claude Code moves its transcript to that project's folder."""
    folder, name = os.path.split(transcript)
    projects = os.path.dirname(folder)
    if os.path.exists(transcript) or os.path.basename(projects) != "projects" or not os.path.isdir(projects):
        return transcript
    for other in os.listdir(projects):
        if os.path.isfile(moved := os.path.join(projects, other, name)):
            return moved
    return transcript


def log_of(session: str) -> str:
    """A session's pending log. On Windows it has several, but no session there is left to its transcript."""
    return places.state("pending", f"{file_name(session)}.jsonl")
