"""The times of which a session keeps nothing. The host's transcript covers them, so every reader of one asks here."""

from __future__ import annotations

from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Cause = Literal["command", "variable"]
    """`/self-improve private`, or SELF_IMPROVE_OFF."""
    Span = tuple[float, float]


def _name(session: str) -> str:
    """OpenClaw's transcript has the host's session, from which we cut several of our own."""
    return file_name(session.partition(".")[0].removesuffix(":scheduled"))


def _marker(session: str) -> str:
    return places.state("private", _name(session))


def _changes(session: str) -> list[tuple[float, str]]:
    """The times at which a session became private, each with its cause, or ceased to be, with none."""
    found = []
    for line in markers.lines(_marker(session)):
        when, space, why = line.partition(" ")
        time = markers.number(when)
        if space and time is not None:
            found.append((time, why))
    return found


def cause(session: str) -> str:
    """Why the session is private now. Empty if it is not."""
    changes = _changes(session)
    return changes[-1][1] if changes else ""


def begin(session: str, since: float, why: Cause) -> None:
    if cause(session) not in (why, "command"):
        markers.append(_marker(session), f"{since:f} {why}")


def end(session: str, time: float) -> None:
    markers.append(_marker(session), f"{time:f} ")


def spans(session: str) -> list[Span]:
    found: list[Span] = []
    changes = _changes(session)
    for at, (start, why) in enumerate(changes):
        if why:
            ends = (time for time, later in changes[at:] if not later)
            found.append((start, next(ends, float("inf"))))
    return found


def note_for_forks(host: str, session: str, began: float, until: float) -> None:
    """A fork copies its parent's turns under a new id, and only their times tell that they were private."""
    start = max(began, _changes(session)[-1][0])
    markers.append(places.state("private", host), f"{_name(session)} {start:f} {until:f} .")


def spans_for_forks(host: str) -> list[Span]:
    """The private spans of all the host's sessions. A later note about a span replaces an earlier one."""
    if not host:
        return []
    ends: dict[tuple[str, float], float] = {}
    for session, first, last, _ in markers.rows(places.state("private", host), 4):
        start, until = markers.number(first), markers.number(last)
        if start is not None and until is not None:
            ends[session, start] = until
    return [(start, until) for (_, start), until in ends.items()]
