"""The times of which a session keeps nothing. The host's transcript covers them, so every reader of one asks here."""

from __future__ import annotations

import os

from self_improve.events.digest import file_name
from self_improve.store.disk import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Cause = Literal["command", "variable"]
    """`/self-improve private`, or SELF_IMPROVE_OFF."""
    Span = tuple[float, float]


def _name(session: str) -> str:
    """OpenClaw's transcript has the host's session, from which we cut several of our own."""
    return file_name(session.partition(".")[0].removesuffix(":scheduled"))


def _changes(session: str) -> list[tuple[float, str]]:
    """Each with its time, and its cause or nothing."""
    found = []
    for line in places.read_private(places.state("private", _name(session))).split("\n"):
        time, is_whole, cause = line.partition(" ")
        if is_whole and time.replace(".", "", 1).isdecimal():
            found.append((float(time), cause))
    return found


def cause(session: str) -> str:
    """Why the session is private now. Empty if it is not."""
    changes = _changes(session)
    return changes[-1][1] if changes else ""


def begin(session: str, since: float, why: Cause) -> None:
    if cause(session) not in (why, "command"):
        places.write_private(places.state("private", _name(session)), f"\n{since:f} {why}\n")


def end(session: str, time: float) -> None:
    places.write_private(places.state("private", _name(session)), f"\n{time:f} \n")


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
    places.write_private(places.state("private", host), f"\n{_name(session)} {start:f} {until:f} .\n")


def spans_for_forks(host: str) -> list[Span]:
    """Those of all the host's sessions. A later note about a span replaces an earlier one."""
    ends: dict[tuple[str, float], float] = {}
    if host and os.path.exists(file := places.state("private", host)):
        for words in map(str.split, places.read_private(file).split("\n")):
            if len(words) == 4 and all(word.replace(".", "", 1).isdecimal() for word in words[1:3]):
                ends[words[0], float(words[1])] = float(words[2])
    return [(start, until) for (_, start), until in ends.items()]
