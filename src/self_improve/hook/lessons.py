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
_LEAST_FIT = 0.3
"""The share of a lesson's terms that a prompt must have."""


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


def hint(lesson: IndexedLesson, event: Event, seen: Seen, index: Index) -> str:
    """Serves the lesson of a known failure, unless the session has had its hints, or this agent has had it twice."""
    hints = [served for served in seen.served() if served.moment == "hint"]
    times = sum(served.agent == event.agent and lesson[0] in served.versions for served in hints)
    if len(hints) >= index.get("limits")["hints"] or times >= _SAME_HINT:
        return ""
    return serve("hint", [lesson], event, seen)


def reminder(terms: list[str], event: Event, seen: Seen, index: Index) -> str:
    """Serves the one lesson that fits a prompt's terms best, of those that are not in the context."""
    shares: dict[str, list[float]] = {}
    for postings in index.get_all([f"term:{term}" for term in terms]):
        for name, share in postings or ():
            shares.setdefault(name, []).append(share)
    in_context = dict(told(seen, IN_CONTEXT, since_emptied=True))
    fits = [(sum(own), name) for name, own in shares.items() if len(own) > 1 and name not in in_context]
    fit, name = max(fits, default=(0, ""))
    if fit < _LEAST_FIT:
        return ""
    return serve("reminder", [index.get(f"lesson:{name}")], event, seen)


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
