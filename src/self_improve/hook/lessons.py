"""Serves lessons: `serve` puts one before an agent and records that, and the rest chooses what to serve, and when."""

from __future__ import annotations

from self_improve.store.state.seen import Served

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event
    from self_improve.store.state.index import Index
    from self_improve.store.state.seen import Moment, Seen

    IndexedLesson = tuple[str, str, str]
    """A lesson's name, version and line, as `recall.brief.for_the_index` gives them."""

_INTRODUCTIONS: dict[Moment, str] = {
    "brief": "- ",
    "hint": "self-improve: this has failed before. ",
    "reminder": "self-improve: a note from an earlier session may apply. ",
    "shared": "self-improve: learned since this session began. ",
    "guard": "",
}
IN_CONTEXT: tuple[Moment, ...] = ("brief", "reminder", "shared")
"""The moments at which a lesson is given for the rest of the context, and not only about one call."""
_SAME_HINT = 2
_SHARED_AT_ONCE, _SHARED_A_SESSION = 2, 6


def serve(
    moment: Moment, lessons: list[IndexedLesson], event: Event, seen: Seen, uncounted: set[str] | None = None
) -> str:
    """Returns the text that gives these lessons to the event's agent, and records that it got them.

    Those named in `uncounted` are only repeated, as in a system prompt that is built anew for each turn.
    """
    versions = {name: version for name, version, _ in lessons if name not in (uncounted or ())}
    if versions:
        seen.add("served", Served(event.time, moment, event.agent, versions).as_note())
    return "\n".join(_INTRODUCTIONS[moment] + line for _, _, line in lessons)


def told(seen: Seen, moments: tuple[Moment, ...], since_emptied: bool = False) -> list[tuple[str, str]]:
    """The name and version of each lesson that the main agent was given at one of these moments."""
    found: list[tuple[str, str]] = []
    for served in seen.served(since_emptied):
        if served.moment in moments and not served.agent:
            found += served.versions.items()
    return found


def given(event: Event, seen: Seen, moment: Moment) -> list[Served]:
    """What the event's agent was given at one kind of moment, in the whole session."""
    return [served for served in seen.served() if served.moment == moment and served.agent == event.agent]


def in_context(event: Event, seen: Seen) -> list[Served]:
    """What the event's agent was given and still has. A compaction empties only the main agent's context."""
    return [served for served in seen.served(since_emptied=not event.agent) if served.agent == event.agent]


def hint(lesson: IndexedLesson, event: Event, seen: Seen, index: Index) -> str:
    """Serves the lesson of a known failure, unless this agent has had all its hints, or this one twice."""
    hints = given(event, seen, "hint")
    times = sum(lesson[0] in served.versions for served in hints)
    if len(hints) >= index.get("limits")["hints"] or times >= _SAME_HINT:
        return ""
    return serve("hint", [lesson], event, seen)


def note_known(seen: Seen, index: Index) -> None:
    """Notes the latest lessons as a session begins. They are no news later, even if they did not fit the brief."""
    seen.add("known", " ".join(lesson[0] for lesson, _ in index.get("recent")))


def from_other_sessions(event: Event, seen: Seen, index: Index) -> str:
    """Serves what the project's other sessions have learned since this one began."""
    if event.agent or not seen.all("known"):
        return ""
    known = set(" ".join(seen.all("known")).split())
    known.update(name for name, _ in told(seen, (*IN_CONTEXT, "hint")))
    room = min(_SHARED_AT_ONCE, _SHARED_A_SESSION - len(told(seen, ("shared",))))
    lines: list[str] = []
    for lesson, sessions in index.get("recent"):
        if len(lines) < room and lesson[0] not in known and event.session not in sessions:
            lines.append(serve("shared", [lesson], event, seen))
    return "\n".join(lines)
