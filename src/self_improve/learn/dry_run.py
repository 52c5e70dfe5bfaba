"""What a guard would have stopped in the sessions that the ledger still has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.learn.calls import Call, calls_of
from self_improve.store.disk import places
from self_improve.store.disk.surroundings import native
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Guard
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.checks import keywords
from self_improve.text.checks.breach import Breach, Check
from self_improve.text.checks.patterns import OUTSIDE
from self_improve.text.checks.session import Past, Session
from self_improve.text.excerpt import code
from self_improve.text.language.plurals import count
from self_improve.text.language.requests import COMMAND, PERHAPS, asked_for, attachments, offers
from self_improve.text.shell.paths import is_unknown

SESSIONS = 200
"""How many of a project's latest sessions go into a whole dry run."""
_SAMPLES = 3
_PROMPTS = ("said", "prompt", "request")


@dataclass(frozen=True)
class Stop:
    session: str
    call_id: str
    time: float
    subject: str
    """The command, the step or the file. Empty for the end of a turn, where `call_id` is the last edit's."""
    host: str = ""


@dataclass
class DryRun:
    sessions: int = 0
    """How many sessions were tried."""
    stops: list[Stop] = field(default_factory=list)
    """The latest first."""
    questions: list[Stop] = field(default_factory=list)
    """The calls that would have been put to the user, who may have asked for them."""
    is_partial: bool = False
    """The Check is also about the text of edits, which is not kept."""

    def lines(self) -> list[str]:
        lines = [self.summary()]
        lines += [f"{clock.day(stop.time)} {code(stop.subject, 120)}" for stop in self._samples()]
        if self.questions:
            calls = count(len(self.questions), "call")
            lines.append(f"It would have asked you about {calls} that you may have wanted.")
        if self.is_partial:
            lines.append("The text of edits is not kept, so they could not be tried.")
        return lines

    def summary(self) -> str:
        if not self.stops:
            return f"It would have stopped {count(0, 'call')} in {count(self.sessions, 'session')}."
        calls = sum(bool(stop.subject) for stop in self.stops)
        done = [f"stopped {count(calls, 'call')}"] if calls else []
        if turns := len(self.stops) - calls:
            done.append(f"sent back {count(turns, 'turn')}")
        sessions = len({stop.session for stop in self.stops})
        return f"It would have {' and '.join(done)} in {count(sessions, 'session')} of {self.sessions}."

    def _samples(self) -> list[Stop]:
        """The latest stop of each of the calls that were the last to come up."""
        by_subject = {stop.subject: stop for stop in reversed(self.stops) if stop.subject}
        return list(reversed(by_subject.values()))[:_SAMPLES]


class _Replay:
    """One stored session, held against Checks call by call."""

    def __init__(self, events: list[Event], is_everywhere: bool) -> None:
        self._is_everywhere = is_everywhere
        self.calls = calls_of(events)
        self.prompts = [event for event in events if event.kind in _PROMPTS or event.cue == "request"]
        self.replies = [event for event in events if event.kind == "reply" and not event.agent]
        self.turn_ends = [event.time for event in events if (event.kind, event.cue) == ("mark", "stop")]
        if not self.turn_ends:
            self.turn_ends = [*(prompt.time for prompt in self.prompts), events[-1].time + 1]

    @cached_property
    def _past(self) -> list[Past]:
        return [Past.of(call.event, call.top, call.cwd, call.event.subject) for call in self.calls]

    def _session(self, before: int, time: float, check: Check) -> Session:
        """The session as it was at a time, before the call with that number."""

        def past() -> Iterator[Past]:
            if not self.calls:
                return
            prompts, top = [prompt for prompt in self.prompts if prompt.time <= time], self.calls[0].top
            yield Past.of_attachments(top, (path for prompt in prompts for path in attachments(prompt.text)))
            yield from (Past.of(prompt, top, top, "") for prompt in prompts if prompt.text.startswith(COMMAND))
            yield from reversed(self._past[:before])

        wanted = [request for clause in check.clauses for request in keywords.in_a_request(clause)]
        return Session(past, self._asked_for(wanted, time) if wanted else [])

    def _asked_for(self, wanted: list[str], time: float) -> list[str]:
        """The ledger may have the latest prompt only in parts, and has the reply before it only for the judge."""
        earlier, latest = [0.0, 0.0, *sorted({prompt.time for prompt in self.prompts if prompt.time <= time})][-2:]
        replies = [reply for reply in self.replies if earlier < reply.time <= latest]
        offered = offers(replies[-1].text, wanted) if replies else None
        parts = [prompt.text for prompt in self.prompts if prompt.time == latest]
        if not parts:
            return [request + PERHAPS for request in wanted]
        return [request for part in parts for request in asked_for(part, wanted, offered)]

    def breaches(self, check: Check) -> Iterator[tuple[Stop, Breach]]:
        words = [word.removeprefix("^") for clause in check.clauses for word in keywords.in_a_command(clause)]
        for at, call in enumerate(self.calls):
            event = call.event
            if event.action not in ("shell", "edit") or not any(word in f"{call.cwd} {event.text}" for word in words):
                continue
            action = self._past[at].action
            if not self._is_everywhere:
                action = replace(action, is_elsewhere=partial(_may_be_another_project, call))
            if breach := check.broken_by(action, self._session(at, event.time, check)):
                yield Stop(event.session, event.id, event.time, breach.subject, event.host), breach

    def turns_sent_back(self, check: Check) -> Iterator[Stop]:
        if not any("finishing" in clause.where for clause in check.clauses):
            return
        edits = set()
        for time in self.turn_ends:
            before = sum(call.event.time <= time for call in self.calls)
            breach = check.left_undone(self._session(before, time, check))
            if breach and breach.subject not in edits:
                edits.add(breach.subject)
                yield Stop(self.calls[0].event.session, breach.subject, time, "", self.calls[0].event.host)


def _may_be_another_project(call: Call, folder: str) -> bool:
    """A folder outside the session's checkout is the project's only if the disk still shows it to be a worktree."""
    if is_unknown(folder) or not call.folder(folder).startswith(OUTSIDE):
        return False
    return places.main_checkout(places.find_checkout(native(folder))) != call.event.project


def of(book: Ledger, guards: list[Guard], project: str, latest: int = SESSIONS) -> list[DryRun]:
    """A dry run for each guard, on a project's latest sessions. With no project, on those of all."""
    sessions = book.latest_sessions(project, latest) if guards else []
    checks = [Check(guard.check, guard.paths) for guard in guards]
    runs = [DryRun(is_partial=any("files" in clause.where for clause in check.clauses)) for check in checks]
    for session in sessions:
        if not (events := ledger.decoded(book.records(session))):
            continue
        replay = _Replay(events, is_everywhere=not project)
        for run, check in zip(runs, checks, strict=True):
            run.sessions += 1
            for stop, breach in replay.breaches(check):
                (run.questions if breach.is_in_doubt else run.stops).append(stop)
            run.stops += replay.turns_sent_back(check)
    for run in runs:
        run.stops.sort(key=lambda stop: -stop.time)
    return runs
