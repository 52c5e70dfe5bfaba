"""Leaves out what a transcript has and the hooks would not have kept: the times and the folders that were off."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.store.state import private, switch, turns
from self_improve.text.shell import reach


class PrivacyFilter:
    """For one reading of a transcript."""

    def __init__(self) -> None:
        self._pauses, self._turns = cache(switch.pauses), cache(turns.of)
        self._private, self._of_forks = cache(private.spans), cache(private.spans_for_forks)
        self._has_folders = switch.was_ever_used()
        self.has_left_a_prompt = False
        """It is not yet settled who may read the transcript's last prompt, so that has to be read again."""

    def kept(self, events: Iterable[Event]) -> Iterator[Event]:
        """Each event has to name its project and its session."""
        for event in self._without_early_prompts(list(events)):
            sign = vars(event).pop("prompt_sign", "")
            if sign and not self._put_into_its_turn(event, sign):
                continue
            if not (self._was_private(event) or self._was_off(event)):
                yield event

    def _without_early_prompts(self, events: list[Event]) -> list[Event]:
        """The turns are read after the transcript, so they include that of every prompt which has an answer."""
        last_ones = {event.session: event for event in events}.values()
        early = {
            (event.session, event.prompt_id)
            for event in last_ones
            if event.prompt_sign
            and turns.may_yet_begin(self._turns(event.session), event.prompt_sign, event.time, clock.now())
        }
        self.has_left_a_prompt = bool(early)
        return [event for event in events if (event.session, event.prompt_id) not in early]

    def _put_into_its_turn(self, prompt: Event, sign: str) -> bool:
        """The host dates a prompt before the hook that settles its turn, and so still inside the turn before.

        Returns False if it cannot be told under which of two logins the prompt was typed.
        """
        known = self._turns(prompt.session)
        own = turns.begun_by(known, sign, prompt.time)
        if not own:
            return not turns.is_between_logins(known, prompt.time)
        has_other_logins = [turn.logins for turn in turns.at(known, prompt.time)] != [own.logins]
        if own.time > prompt.time and (has_other_logins or self._was_private(prompt)):
            prompt.time = own.time
        return True

    def _was_private(self, event: Event) -> bool:
        """What comes before a session's first turn may be a fork's copy of another session."""
        spans = self._private(event.session)
        if all(event.time < first.time for first in self._turns(event.session)[:1]):
            spans = [*spans, *self._of_forks(event.host)]
        return _is_within(event, spans)

    def _was_off(self, event: Event) -> bool:
        if not self._has_folders:
            return False
        folders = reach.of_a_call(event) if event.kind == "call" else [event.cwd]
        return any(_is_within(event, self._pauses(event.project, folder)) for folder in folders)


def _is_within(event: Event, spans: list[tuple[float, float]]) -> bool:
    return any(start <= event.time <= end for start, end in spans)
