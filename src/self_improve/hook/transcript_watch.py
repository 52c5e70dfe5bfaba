"""Leaves a session's ordinary calls to its transcript, and says when hooks have to see them as they happen."""

from __future__ import annotations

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
    for _ in range(2):  # A call beside this one may fail meanwhile.
        needed = _to_be_watched(Seen(session))
        if needed == transcribed.watched(session):
            return
        transcribed.watch(session, needed)


def end(session: str) -> None:
    if mark := transcribed.ahead_of_its_log(session):
        pending.append(mark)
    transcribed.end(session)


def _to_be_watched(seen: Seen) -> transcribed.Watch | None:
    """Which calls the hooks have to see as they happen.

    A fix is looked for in commands. An edit matters to the loop breaker, to a guard that wants one step before another,
    and to the question about a failure that has gone away.
    """
    if seen.open("failed") or seen.holds("looks-back") or (seen.awaits_a_fix() and seen.open("unexplained")):
        return "all"
    return "commands" if seen.awaits_a_fix() else None
