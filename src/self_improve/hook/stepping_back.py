"""Leaves a session's ordinary calls to its transcript, and says when hooks have to see them as they happen."""

import os

from self_improve.events.event import Event
from self_improve.store.state import pending, transcribed
from self_improve.store.state.seen import Seen


def begin(event: Event) -> None:
    if os.path.isfile(event.transcript):
        Seen(event.session).add("transcribed")
        transcribed.begin(event)
        reconsider(event.session)


def reconsider(session: str) -> None:
    if transcribed.is_watched(session):
        if _needs_watching(Seen(session)):
            return
        transcribed.unwatch(session)
    if _needs_watching(Seen(session)):  # Read again, since a call beside this one may have failed meanwhile.
        transcribed.watch(session)


def end(session: str) -> None:
    if mark := transcribed.ahead_of_its_log(session):
        pending.append(mark)
    transcribed.end(session)


def _needs_watching(seen: Seen) -> bool:
    """By the loop breaker, for a fix, or by a guard that wants one step before another."""
    return seen.awaits_a_fix() or bool(seen.open("failed")) or seen.holds("looks-back")
