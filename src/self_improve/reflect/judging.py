"""The judge's worker: one at a time, a batch at a time, and with no lock that a hook needs while the model thinks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from self_improve.drain import backfill, drain, intake
from self_improve.events import clock
from self_improve.judge import answers, backlog, model, questions
from self_improve.judge.answers import Answers
from self_improve.judge.backends import relay
from self_improve.judge.backlog import Backlog, Batch
from self_improve.judge.question import BadAnswer, Late, NoAnswer, tokens_in
from self_improve.judge.ruling import Bench
from self_improve.recall import renewal
from self_improve.reflect import answering
from self_improve.reflect.answering import Applied
from self_improve.store.disk import config, locks, places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.rulings import Unread
from self_improve.store.problem import Busy, Problem
from self_improve.store.state import faults, switch


@dataclass
class Judged:
    applied: Applied = field(default_factory=Applied)
    sessions: int = 0
    tokens: int = 0
    failures: list[NoAnswer] = field(default_factory=list)
    is_over_budget: bool = False


@contextmanager
def alone(seconds: float | None = None) -> Iterator[None]:
    with locks.writer(seconds, name="judge.lock"):
        yield


@contextmanager
def _writing() -> Iterator[Ledger]:
    with locks.writer(seconds=300), ledger.writing() as book:
        yield book


def gather(settings: dict[str, Any], everything: bool = False) -> Backlog:
    """A long history is read with no lock held, and only what came meanwhile with one."""
    with ledger.reading() as book:
        passages = backfill.unread_words(book, backlog.is_judged)
    for passage in passages:
        with _writing() as book:
            intake.store(book, passage)
    with _writing() as book:
        answering.catch_up(book, backlog.is_judged)
        waiting = backlog.of(book, settings, everything)
        if waiting.ready:
            drain.settle(book).raise_problems()
    return waiting


class Worker:
    """Take `alone` first."""

    def __init__(self, settings: dict[str, Any], advance: Callable[[int], None] = lambda sessions: None) -> None:
        self._settings, self._advance = settings, advance
        self._bad_in_a_row, self._down = 0, set[str]()
        self.judged = Judged()

    def work(self, waiting: Backlog) -> None:
        while waiting.ready and not self.judged.is_over_budget:
            batch = waiting.batch()
            if batch.backend in self._down or not backlog.is_judged(batch.sessions[0].project):
                waiting.drop(batch.sessions)
                continue
            try:
                self._hear(batch)
            except NoAnswer as failure:
                self._bad_in_a_row += 1
                if not isinstance(failure, BadAnswer) or self._bad_in_a_row >= backlog.TRIES:
                    self._bad_in_a_row = 0
                    self._down.add(batch.backend)
                    self.judged.failures.append(failure)
            waiting.ready = self._still_unread(waiting.ready)

    def _still_unread(self, sessions: list[Unread]) -> list[Unread]:
        """As far as they went when their words were gathered."""
        with ledger.reading() as book:
            now = {it.session: it for it in book.rulings.unread()}
        left = [replace(now[it.session], last=it.last) for it in sessions if it.session in now]
        left = [it for it in left if it.since < it.last]
        self.judged.sessions += len(sessions) - len(left)
        self._advance(len(sessions) - len(left))
        return [it for it in left if it.tries < backlog.TRIES]

    def _hear(self, batch: Batch) -> None:
        with ledger.reading() as book:
            left = backlog.left_today(book, self._settings)
            asked = questions.about(book, batch.sessions, min(batch.limit, left))
        if asked.text and backlog.cost_of(asked.text) > left:
            self.judged.is_over_budget = True
            return
        try:
            found = self._answers(batch.backend, asked.text) if asked.text else None
            if found and found.malformed and batch.sessions[0].tries + 1 < backlog.TRIES:  # At last, the rest will do.
                raise BadAnswer(f"the reply is malformed ({found.malformed[0]})")
        except BadAnswer:
            with _writing() as book:
                for session in asked.until:
                    book.rulings.note_bad_answer(session)
            raise
        project = Project(batch.sessions[0].project)
        attended = any(not it.unattended for it in batch.sessions if it.session in asked.until)
        with _writing() as book:
            ruled = Bench(book, project, list(asked.until)).rule(found) if found else None
            for session, until in asked.until.items():
                book.rulings.note_read(session, until)
            if ruled:
                self._bad_in_a_row = 0
                self.judged.applied.add(answering.carry_out(book, ruled, project, attended))
                book.commit()
                renewal.after_a_drain([project.root], at_once=False)

    def _answers(self, backend: str, text: str) -> Answers:
        guess = backlog.cost_of(text)
        self._spend(guess)  # First, so that a worker that is killed again and again stays inside the budget too.
        try:
            response = model.ask(backend, model.for_the_judge(backend, self._settings, text))
        except NoAnswer as failure:
            self._spend(0 if isinstance(failure, Late) else -guess)
            raise
        self._spend((response.tokens or tokens_in(questions.INSTRUCTIONS, text, response.text)) - guess)
        return answers.read(model.json_in(response))

    def _spend(self, tokens: int) -> None:
        self.judged.tokens += tokens
        with _writing() as book:
            book.rulings.spend(clock.day(clock.now()), tokens)


def in_the_background(is_relayed: bool) -> None:
    """A second worker does not queue. So the first looks again, for sessions that ended meanwhile."""
    settings = config.values(places.home())
    if settings["judge"] == "off" or switch.is_off_by_variable():
        return
    if is_relayed:
        relay.begin(settings["judge_idle_seconds"])
    worker, before = Worker(settings), -1
    try:
        with alone(seconds=60 if is_relayed else 0):
            while worker.judged.sessions > before:
                before, waiting = worker.judged.sessions, gather(settings)
                worker.work(_for_the_relay(waiting) if is_relayed else waiting)
    except (Busy, BrokenPipeError):
        return
    except Problem as problem:
        faults.log("judge", str(problem))
    for failure in worker.judged.failures:
        if not relay.stands_in(failure):
            faults.log("judge", f"{failure}. The sessions wait; `self-improve-hook judge` asks again.")


def _for_the_relay(waiting: Backlog) -> Backlog:
    ready = [it for it in waiting.ready if waiting.backends[it.session] == "claude"]
    return Backlog(ready, {it.session: "relay" for it in ready})
