"""Keeps the count for `text.failures.loops`."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.store.state.seen import Seen
from self_improve.text.failures import loops
from self_improve.text.failures.signature import Signature

_A_SESSION = 5


def after_call(call: Event, failure: Signature | None, seen: Seen) -> str:
    notes = seen.open("failed")
    if notes and loops.ends_the_count(call, notes, worked=call.outcome == "success" and not failure):
        seen.add("changed")
    note = loops.note_of(call, failure) if failure else ""
    if not note:
        return ""
    seen.add("failed", note)
    told = loops.diagnosis(seen.open("failed")) if len(seen.all("looped")) < _A_SESSION else ""
    if told:
        seen.add("looped")
    return told
