"""Leaves out what a transcript has and the hooks would not have kept: the times and the folders that were off."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from self_improve.events.event import Event
from self_improve.store.state import private, switch, turns
from self_improve.text.shell import reach


class Sieve:
    """For one reading of a transcript."""

    def __init__(self) -> None:
        self._pauses, self._turns = cache(switch.pauses), cache(turns.of)
        self._private, self._of_forks = cache(private.spans), cache(private.spans_for_forks)
        self._has_folders = switch.was_ever_used()

    def kept(self, events: Iterable[Event]) -> Iterator[Event]:
        """Each event has to name its project and its session."""
        for event in events:
            if sign := vars(event).pop("prompt_sign", ""):
                self._move_into_its_turn(event, sign)
            if not any(start <= event.time <= end for start, end in self._spans_for(event)):
                yield event

    def _move_into_its_turn(self, prompt: Event, sign: str) -> None:
        """The host dates a prompt before the hook that settles its turn, and so still inside the turn before."""
        known = self._turns(prompt.session)
        own = turns.begun_by(known, sign, prompt.time)
        if not own or own.time <= prompt.time:
            return
        was_private = any(start <= prompt.time <= end for start, end in self._private(prompt.session))
        if was_private or [turn.logins for turn in turns.at(known, prompt.time)] != [own.logins]:
            prompt.time = own.time

    def _spans_for(self, event: Event) -> Iterator[tuple[float, float]]:
        yield from self._private(event.session)
        if self._of_forks(event.host) and not turns.at(self._turns(event.session), event.time):
            yield from self._of_forks(event.host)
        if self._has_folders:
            for folder in reach.of_a_call(event) if event.kind == "call" else [event.cwd]:
                yield from self._pauses(event.project, folder)
