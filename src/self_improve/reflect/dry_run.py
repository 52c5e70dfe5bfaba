"""What a guard would have stopped in the sessions that the ledger still has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.learn.calls import Call, calls_of
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.checks import keywords
from self_improve.text.checks.breach import Check, Past, Session
from self_improve.text.excerpt import code
from self_improve.text.language.plurals import count
from self_improve.text.language.requests import asked_for
from self_improve.text.shell.trigger import is_met

_SAMPLES = 3


@dataclass(frozen=True)
class Stop:
    session: str
    call_id: str
    time: float
    subject: str
    """The step or the file. Empty for the end of a turn, where `call_id` is the last edit's."""


@dataclass
class DryRun:
    sessions: int
    """How many were tried."""
    stops: list[Stop] = field(default_factory=list)
    """The latest first."""
    is_partial: bool = False

    def lines(self) -> list[str]:
        calls, turns = ([it for it in self.stops if bool(it.subject) == is_call] for is_call in (True, False))
        done = [f"stopped {count(len(calls), 'call')}"] if calls or not turns else []
        done += [f"sent back {count(len(turns), 'turn')}"] if turns else []
        where = count(len({it.session for it in self.stops}), "session") + f" of {self.sessions}"
        where = where if self.stops else count(self.sessions, "session")
        samples = list({it.subject: it for it in reversed(calls)}.values())[::-1][:_SAMPLES]
        lines = [f"It would have {' and '.join(done)} in {where}."]
        lines += [f"{clock.day(it.time)} {code(it.subject, 120)}" for it in samples]
        return lines + (["The text of edits is not kept, so they could not be tried."] if self.is_partial else [])


class _Replay:
    """One session."""

    def __init__(self, events: list[Event]) -> None:
        self.calls = calls_of(events)
        self.prompts = [it for it in events if it.kind in ("said", "prompt", "request") or it.cue == "request"]
        marked = [it.time for it in events if (it.kind, it.cue) == ("mark", "stop")]
        self.turn_ends = marked or [*(it.time for it in self.prompts), events[-1].time + 1]

    @cached_property
    def _past(self) -> list[Past]:
        def past(call: Call) -> Past:
            return Past.of(call.event, call.top, call.cwd, call.event.subject if call.event.action == "edit" else "")

        return list(map(past, self.calls))

    def _session(self, before: int, time: float, check: Check) -> Session:
        latest = max((it.time for it in self.prompts if it.time <= time), default=0)
        wanted = [term for it in check.clauses for term in keywords.in_a_request(it)]
        asked = [term for it in self.prompts if wanted and it.time == latest for term in asked_for(it.text, wanted)]
        return Session(lambda: reversed(self._past[:before]), asked)

    def stops(self, check: Check) -> Iterator[Stop]:
        words = [sign.removeprefix("^") for it in check.clauses for sign in keywords.in_a_command(it)]
        for at, event in enumerate(it.event for it in self.calls):
            if event.action in ("shell", "edit") and any(it in event.text for it in words):
                breach = check.broken_by(self._past[at].action, self._session(at, event.time, check))
                yield from [Stop(event.session, event.id, event.time, breach.subject)] if breach else []
        edits = set()
        for time in self.turn_ends if any("finishing" in it.where for it in check.clauses) else ():
            before = sum(it.event.time <= time for it in self.calls)
            if (breach := check.left_undone(self._session(before, time, check))) and breach.subject not in edits:
                edits.add(breach.subject)
                yield Stop(self.calls[0].event.session, breach.subject, time, "")

    def matches(self, trigger: dict[str, Any]) -> Iterator[Stop]:
        for call in (it for it in self.calls if it.event.action == "shell" and trigger["start"][0] in it.event.text):
            if is_met(trigger, call.steps, call.folder(call.cwd)):
                yield Stop(call.event.session, call.event.id, call.event.time, call.relative(call.event.text))


def of(book: Ledger, triggers: list[dict[str, Any]], sessions: list[str]) -> list[DryRun]:
    """One for each trigger, from one reading."""
    checks = [Check(it["check"], it["paths"]) if "check" in it else None for it in triggers]
    runs = [DryRun(0, is_partial=any("files" in one.where for one in it.clauses) if it else False) for it in checks]
    for events in filter(None, (ledger.decoded(book.records(it)) for it in (sessions if triggers else ()))):
        replay = _Replay(events)
        for run, trigger, check in zip(runs, triggers, checks, strict=True):
            run.sessions += 1
            run.stops += replay.stops(check) if check else replay.matches(trigger)
    for run in runs:
        run.stops.sort(key=lambda it: -it.time)
    return runs
