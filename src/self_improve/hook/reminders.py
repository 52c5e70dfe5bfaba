"""Gives an agent the one lesson whose moment has come: with a prompt on its subject, or with a call."""

from __future__ import annotations

from self_improve.hook import lessons
from self_improve.hook.lookup import current_index
from self_improve.store.disk import markers
from self_improve.store.state import faults, reminder_signs
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event
    from self_improve.store.state.index import Index

_LONG_AFTER = 20 * 60
"""Seconds after which the brief, a rule or the user's own words lie far enough back to be said again."""


def note_signs(event: Event, seen: Seen, index: Index) -> None:
    """Notes which calls may bring the agent a reminder, so that no other call needs the index, or Python."""
    _note_a_new_context(event, seen)
    signs: dict[str, float] = {}
    if _has_room(event, seen, index):
        context = _Context(event, seen)
        for keys in index.get("reminders"):
            due = context.due(keys["name"], keys["heard"])
            if due is not None:
                signs |= {sign: min(due, signs.get(sign, due)) for sign in keys["signs"]}
    try:
        reminder_signs.note(event, signs)
    except OSError as error:
        faults.log_unwritable(str(error.filename), error, "reminders")


def at_a_prompt(event: Event, checkout: str, seen: Seen, index: Index) -> str:
    from self_improve.hook import reminder_lookup

    _note_a_new_context(event, seen)
    text = _serve_one(reminder_lookup.for_a_prompt(event, checkout, index), event, seen, index)
    note_signs(event.but(fresh=False), seen, index)
    return text


def after_a_call(call: Event, checkout: str) -> str:
    """No host gives the model a text before the call that raised it, so this call has to lead up to the lesson's."""
    from self_improve.hook import reminder_lookup

    index = current_index(checkout, call)
    names = reminder_lookup.for_a_call(call, checkout, index)
    if not names or not reminder_signs.take(call):
        return ""
    seen = Seen(call.session)
    text = _serve_one(names, call, seen, index)
    note_signs(call, seen, index)
    return text


class _Context:
    """What the event's agent has been told since its context was last emptied."""

    def __init__(self, event: Event, seen: Seen) -> None:
        self._event, self._began = event, _context_began(event, seen) or event.time
        self._served = lessons.in_context(event, seen)

    def due(self, name: str, heard: dict[str, Any]) -> float | None:
        """From when on a lesson may come as a reminder, or None. `recall.reminder_index` describes `heard`."""
        own = [served for served in self._served if name in served.versions]
        if any(served.moment != "brief" for served in own):
            return None
        times = [served.time for served in own]
        if heard["as a rule"]:
            times.append(self._began)
        if heard["in session"] == self._event.session and not self._event.agent:
            times.append(heard["at"])
        return max(times) + _LONG_AFTER if times else 0


def _serve_one(names: list[str], event: Event, seen: Seen, index: Index) -> str:
    """Serves the first of these lessons that the agent is due."""
    if not names or not _has_room(event, seen, index):
        return ""
    context = _Context(event, seen)
    for name in names:
        lesson, heard = index.get(f"lesson:{name}")
        due = context.due(name, heard)
        if due is not None and due <= event.time:
            return lessons.serve("reminder", [lesson], event, seen)
    return ""


def _has_room(event: Event, seen: Seen, index: Index) -> bool:
    return bool(len(lessons.given(event, seen, "reminder")) < index.get("limits")["reminders"])


def _note_a_new_context(event: Event, seen: Seen) -> None:
    if event.fresh or _context_began(event, seen) is None:
        seen.add("began", f"{event.time} {event.agent}")


def _context_began(event: Event, seen: Seen) -> float | None:
    for note in reversed(seen.all("began")):
        when, _, agent = note.partition(" ")
        if agent == event.agent:
            return markers.number(when)
    return None
