"""Finds the episodes that an answer cites, and makes sightings of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, cached_property

from self_improve.events.event import Event
from self_improve.judge.timeline import Timeline, name_of, name_of_feedback, tag_of
from self_improve.learn import failures, statements
from self_improve.learn.calls import Call
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.shell.safety import is_unsafe_step

_FIX_WITHIN = 60  # Calls of the same agent.


@dataclass(frozen=True)
class Cited:
    name: str
    event: Event
    timeline: Timeline
    call: Call | None = None
    """None for the user's words, and for feedback."""
    tag: str = ""

    @property
    def is_refusal(self) -> bool:
        return bool(self.call and self.call.is_refused)

    @cached_property
    def fix(self) -> Call | None:
        """The call that the judge named, unless it failed too, or got there by force."""
        if not self.call or not self.tag or self.is_refusal:
            return None
        own = [call for call in self.timeline.later(self.call) if call.event.agent == self.event.agent][:_FIX_WITHIN]
        found = next((call for call in own if tag_of(call) == self.tag and call.event.outcome != "failure"), None)
        return None if found and is_unsafe_step(found.event.text, self.event.text) else found

    def sighting(self) -> Sighting:
        calls = self.timeline.calls
        if self.call:
            return failures.as_evidence(self.call, calls, self.fix)
        before = (call.event for call in reversed(calls) if call.event.time <= self.event.time and not call.event.agent)
        seen = statements.sighting(self.event, next(before, None))
        return replace(seen, kind="learning", title="correction" if seen.kind == "feature" else seen.title)


class Episodes:
    def __init__(self, book: Ledger) -> None:
        self._book = book
        self.timeline = cache(self._timeline)

    def _timeline(self, session: str) -> Timeline:
        return Timeline(ledger.decoded(self._book.records(session)))

    @cached_property
    def _sessions(self) -> dict[str, str]:
        found = {}
        for session, kind, hosts_id in self._book.judge_progress.episodes():
            found[name_of_feedback(session, hosts_id) if kind == "feedback" else name_of(session, hosts_id)] = session
        return found

    def __contains__(self, name: str) -> bool:
        return name in self._sessions

    def find(self, cited: dict[str, str]) -> list[Cited]:
        """Those that are known by now, in order of time. `cited` has each name with the tag of its fix."""
        found = []
        for name in filter(self.__contains__, cited):
            timeline = self.timeline(self._sessions[name])
            if call := timeline.failures.get(name):
                found.append(Cited(name, call.event, timeline, call, cited[name]))
            elif words := timeline.prompts.get(name) or timeline.feedback.get(name):
                found.append(Cited(name, words, timeline))
        return sorted(found, key=lambda episode: episode.event.time)
