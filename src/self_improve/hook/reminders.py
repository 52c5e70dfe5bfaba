"""Gives an agent the one lesson whose moment has come: with a prompt on its subject, or with a call."""

from __future__ import annotations

from self_improve.hook import lessons
from self_improve.hook.lookup import current_index
from self_improve.store.disk import markers
from self_improve.store.state import faults, reminder_signs
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event
    from self_improve.store.state.index import Index

_LONG_AFTER = 20 * 60
"""Seconds after which a lesson of the brief or of a rule lies far enough back to be said again."""


def note_signs(event: Event, seen: Seen, index: Index) -> None:
    """Notes which calls may bring the agent a reminder, so that no other call needs the index, or Python."""
    _note_a_new_context(event, seen)
    signs: set[str] = set()
    if _has_room(event, seen, index):
        had = _had_outside_the_brief(event, seen)
        signs = {sign for keys in index.get("reminders") if keys["name"] not in had for sign in keys["signs"]}
    try:
        reminder_signs.note(event, sorted(signs))
    except OSError as error:
        faults.log_unwritable(str(error.filename), error, "reminders")


def at_a_prompt(event: Event, seen: Seen, index: Index) -> str:
    from self_improve.hook import reminder_lookup

    _note_a_new_context(event, seen)
    text = _serve_one(reminder_lookup.for_a_prompt(event, index), event, seen, index)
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


def _serve_one(names: list[str], event: Event, seen: Seen, index: Index) -> str:
    """Serves the first of these lessons that the agent is due."""
    if not names or not _has_room(event, seen, index):
        return ""
    had = _had_outside_the_brief(event, seen) | _had_just_now(event, seen)
    has_just_begun = event.time - (_context_began(event, seen) or event.time) < _LONG_AFTER
    for name in names:
        lesson, is_a_rule = index.get(f"lesson:{name}")
        if name not in had and not (is_a_rule and has_just_begun):
            return lessons.serve("reminder", [lesson], event, seen)
    return ""


def _has_room(event: Event, seen: Seen, index: Index) -> bool:
    return bool(len(lessons.given(event, seen, "reminder")) < index.get("limits")["reminders"])


def _had_outside_the_brief(event: Event, seen: Seen) -> set[str]:
    in_context = lessons.in_context(event, seen)
    return {name for served in in_context if served.moment != "brief" for name in served.versions}


def _had_just_now(event: Event, seen: Seen) -> set[str]:
    recent = [served for served in lessons.in_context(event, seen) if event.time - served.time < _LONG_AFTER]
    return {name for served in recent for name in served.versions}


def _note_a_new_context(event: Event, seen: Seen) -> None:
    if event.fresh or _context_began(event, seen) is None:
        seen.add("began", f"{event.time} {event.agent}")


def _context_began(event: Event, seen: Seen) -> float | None:
    for note in reversed(seen.all("began")):
        when, _, agent = note.partition(" ")
        if agent == event.agent:
            return markers.number(when)
    return None
