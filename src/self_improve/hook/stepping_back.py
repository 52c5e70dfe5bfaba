"""Leaves a session's ordinary calls to its transcript, for as long as no hook has to see them as they happen."""

import os

from self_improve.events.event import Event
from self_improve.store.state import pending, transcribed
from self_improve.store.state.seen import Seen

TRIES = 5  # A fix that takes more successful calls than this is shared at the end of the turn.


def after_a_call(event: Event) -> None:
    if os.path.isfile(event.transcript) and not _is_watched(seen := Seen(event.session)):
        if not seen.all("transcribed"):
            seen.add("transcribed")
        transcribed.begin(event)
        reconsider(event, is_over=False)  # A call beside this one may have failed meanwhile.


def reconsider(event: Event, is_over: bool) -> None:
    if is_over or _is_watched(Seen(event.session)):
        if mark := transcribed.ahead_of_its_log(event.session):
            pending.append(mark)
        transcribed.end(event.session)


def _is_watched(seen: Seen) -> bool:
    """By the loop breaker, for a fix, or by a guard that wants one step before another."""
    awaits_a_fix = bool(seen.all("troubled")) and len(seen.open("tried")) < TRIES
    return awaits_a_fix or bool(seen.open("failed")) or seen.all("looks-back")[-1:] == ["True"]
