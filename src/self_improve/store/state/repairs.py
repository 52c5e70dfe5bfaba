"""The markers of repairs: what each session's gate looks for, and a log of what the repairs have done."""

from __future__ import annotations

import os

from self_improve.events import clock, codec
from self_improve.events.digest import digest
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    Outcome = Literal[
        "made",  # It changed a call.
        "failed",  # That call failed for lack of what the repair had brought in.
        "muted",
        "unmuted",  # This also takes a failure back.
    ]

_UNTOLD_FOR = 600
"""Seconds. A command in the background has no hook at its end."""


def may_be_on() -> bool:
    """Whether repairs are on in any project. This folder spares everybody else a look at the settings."""
    return os.path.isdir(places.state("repairs"))


def note_on() -> None:
    places.make_state_dir()
    os.makedirs(places.state("repairs"), 0o700, exist_ok=True)


def _marker(session: str, ending: str = "") -> str:
    """The gate takes the name from the payload, so it is the session's id as it is."""
    return places.state("repairs", session + ending) if session.replace("-", "").isalnum() else ""


def signs(session: str) -> list[str] | None:
    """Each line has one or two words, all of which a call must hold to concern a learned repair. None while off."""
    return markers.lines(_marker(session)) if os.path.isfile(_marker(session)) else None


def set_signs(session: str, lines: list[str] | None) -> None:
    if lines is None:
        markers.remove(_marker(session))
    elif _marker(session) and signs(session) != lines:
        markers.replace(_marker(session), "".join(f"{line}\n" for line in lines))


def has_untold(session: str) -> bool:
    return os.path.exists(_marker(session, ".untold"))


def note_untold(session: str, note: dict[str, Any]) -> None:
    """The prepared shell has repaired a call, and the hook after it is to tell the agent."""
    markers.append(_marker(session, ".untold"), codec.dumps(note | {"time": clock.now()}))


def take_untold(session: str, command: str) -> list[dict[str, Any]]:
    """The notes about one command. Those of a call beside it stay."""
    path, own, others = _marker(session, ".untold"), [], []
    lines = markers.lines(path)
    if not markers.remove(path):
        return []
    for line in filter(str.strip, lines):
        note = codec.loads(line)
        if note["subject"] in command:
            own.append(note)
        elif note["time"] > clock.now() - _UNTOLD_FOR:
            others.append(line)
    if others:
        markers.append(path, *others)
    return own


class Logged:
    def __init__(self, time: float, outcome: str, project_id: str, name: str, call: str) -> None:
        self.time = time
        self.outcome = outcome
        self.project_id = project_id
        self.name = name
        self.call = call
        """A digest of its id."""


def log(outcome: Outcome, project_id: str, name: str, call: str = "") -> None:
    faults.append_or_log(places.state("repair-log"), f"{clock.now()} {outcome} {project_id} {name} {digest(call)}")


def logged() -> list[Logged]:
    """The oldest first."""
    found = []
    for when, *rest in markers.rows(places.state("repair-log"), 5):
        if (time := markers.number(when)) is not None:
            found.append(Logged(time, *rest))
    return found
