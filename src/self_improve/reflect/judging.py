"""The judge's worker: one at a time, a batch at a time, and with no lock that a hook needs while the model thinks."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from self_improve.drain import backfill, drain, intake
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.hosts import logins, table
from self_improve.hosts.claude.login import only_the_mod_reaches
from self_improve.judge import answers, backlog, model, questions
from self_improve.judge.answers import Answers
from self_improve.judge.backends import relay
from self_improve.judge.backlog import Backlog, Batch
from self_improve.judge.consent import Consent
from self_improve.judge.question import BadAnswer, NoAnswer, Unfinished, tokens_in
from self_improve.judge.ruling import Bench
from self_improve.reflect import answering
from self_improve.reflect.answering import Applied
from self_improve.store.disk import config, locks, places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.rulings import Unread
from self_improve.store.problem import Busy, Problem
from self_improve.store.state import faults, notices, switch
from self_improve.text.excerpt import one_line, redacted

WAY_OUT = "The sessions wait; `self-improve-hook judge` asks again."
_LONGEST_WAIT = 1800
"""Seconds, behind the worker of another login."""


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


def _check_the_state() -> None:
    if not os.path.isdir(places.state_dir()):
        raise Busy("The state has been purged meanwhile, so the judge has stopped.")


@contextmanager
def _writing() -> Iterator[Ledger]:
    _check_the_state()
    with locks.writer(seconds=300), ledger.writing() as book:
        yield book


def gather(
    settings: dict[str, Any],
    at_once: bool = False,
    has_a_yes: bool = False,
    is_within_reach: Callable[[str], bool] = logins.is_within_reach,
) -> Backlog:
    """A long history is read with no lock held, and only what came meanwhile with one. See `backlog.of`."""
    with ledger.reading() as book:
        passages = backfill.unread_words(book, backlog.is_judged)
    for passage in passages:
        with _writing() as book:
            intake.store(book, passage)
    with _writing() as book:
        answering.catch_up(book, backlog.is_judged)
        waiting = backlog.of(book, settings, at_once, has_a_yes, is_within_reach)
        if waiting.ready:
            drain.settle(book).raise_problems()
    return waiting


class Worker:
    """Take `alone` first."""

    def __init__(
        self, settings: dict[str, Any], advance: Callable[[int], None] = lambda sessions: None, is_relayed: bool = False
    ) -> None:
        self._settings, self._advance, self._is_relayed = settings, advance, is_relayed
        self._bad_in_a_row, self._down = 0, set[str]()
        self.judged = Judged()

    def work(self, waiting: Backlog) -> None:
        while waiting.ready and not self.judged.is_over_budget:
            batch = waiting.batch()
            if batch.login in self._down or not self._is_still_allowed(batch):
                waiting.drop(batch.sessions)
                continue
            try:
                self._hear(batch)
            except NoAnswer as failure:
                self._bad_in_a_row += 1
                if not isinstance(failure, BadAnswer) or self._bad_in_a_row >= backlog.TRIES:
                    self._bad_in_a_row = 0
                    self._down.add(batch.login)
                    self.judged.failures.append(failure)
                    why = one_line(redacted(str(failure)), 400).rstrip(".")
                    notices.put(_topic(batch), f"The judge gave no answer: {why}. {WAY_OUT}")
            waiting.ready = self._still_unread(waiting.ready)

    def _is_still_allowed(self, batch: Batch) -> bool:
        """Since the backlog was gathered, the user may have logged in anew, turned the judge off or uninstalled."""
        first = batch.sessions[0]
        backend = table.judge_of(first.host, config.values(first.project)["judge"])
        if backend != logins.backend_of(batch.login) or not backlog.is_judged(first.project):
            return False
        if not (batch.login == only_the_mod_reaches() if self._is_relayed else logins.is_within_reach(batch.login)):
            return False
        with ledger.reading() as book:
            consent = Consent(book)
            return all(backlog.may_be_read(book, consent, session) for session in batch.sessions)

    def _still_unread(self, sessions: list[Unread]) -> list[Unread]:
        """As far as they went when their words were gathered."""
        with ledger.reading() as book:
            now = {it.session: it for it in book.rulings.unread()}
        left = [replace(now[it.session], last=it.last, login=it.login) for it in sessions if it.session in now]
        left = [it for it in left if it.since < it.last]
        self.judged.sessions += len(sessions) - len(left)
        self._advance(len(sessions) - len(left))
        return [it for it in left if it.tries < backlog.TRIES]

    def _hear(self, batch: Batch) -> None:
        with ledger.reading() as book:
            left = backlog.left_today(book, self._settings)
            recipient = Consent(book).for_login(batch.login)
            asked = questions.about(book, batch.sessions, recipient, min(batch.limit, left))
        if asked.text and backlog.cost_of(asked.text) > left:
            self.judged.is_over_budget = True
            return
        try:
            found = self._answers(batch.login, asked.text) if asked.text else None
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
                notices.drop(_topic(batch))
                self.judged.applied.add(answering.carry_out(book, ruled, project, attended))
                book.commit()

    def _answers(self, login: str, text: str) -> Answers:
        backend = "relay" if self._is_relayed else logins.backend_of(login)
        guess = backlog.cost_of(text)
        self._spend(guess)  # First, so that a worker that is killed again and again stays inside the budget too.
        try:
            response = model.ask(backend, model.for_the_judge(backend, self._settings, text, logins.route_of(login)))
        except NoAnswer as failure:
            self._spend(0 if isinstance(failure, Unfinished) else -guess)
            raise
        self._spend((response.tokens or tokens_in(questions.INSTRUCTIONS, text, response.text)) - guess)
        return answers.read(model.json_in(response))

    def _spend(self, tokens: int) -> None:
        self.judged.tokens += tokens
        with _writing() as book:
            book.rulings.spend(clock.day(clock.now()), tokens)


def _topic(batch: Batch) -> str:
    return notices.JUDGE + logins.backend_of(batch.login)


def in_the_background(relayed_login: str) -> None:
    """A second worker with the same logins does not queue. The first looks again, for sessions that ended meanwhile.

    With `relayed_login`, Claude Code's mod has started this one, for the sessions that only it can ask about.
    """
    settings = config.values(places.home())
    if settings["judge"] == "off" or switch.is_off_by_variable() or not os.path.isdir(places.state_dir()):
        return
    if relayed_login:
        relay.begin(settings["judge_idle_seconds"])
    backends = sorted({table.judge_of(host, settings["judge"]) for host in table.NAMES} - {""})
    own_logins = digest(relayed_login or " ".join(map(logins.current, backends)))
    is_within_reach = relayed_login.__eq__ if relayed_login else logins.is_within_reach
    worker, before = Worker(settings, is_relayed=bool(relayed_login)), -1
    try:
        with locks.writer(0, "workers", own_logins), _in_turn():
            while worker.judged.sessions > before:
                before, waiting = worker.judged.sessions, gather(settings, is_within_reach=is_within_reach)
                _tell_of_the_unasked(waiting)
                worker.work(waiting)
    except (Busy, BrokenPipeError):
        return
    except Problem as problem:
        faults.log("judge", str(problem))
    for failure in worker.judged.failures:
        faults.log("judge", f"{failure}. {WAY_OUT}")


@contextmanager
def _in_turn() -> Iterator[None]:
    """Like `alone`, but it stops waiting after a purge: each try at the lock would make the state directory again."""
    deadline = time.monotonic() + _LONGEST_WAIT
    with ExitStack() as held:
        while True:
            _check_the_state()
            try:
                held.enter_context(alone(seconds=0))
                break
            except Busy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)
        yield


def _tell_of_the_unasked(waiting: Backlog) -> None:
    """`backfill` has told the user of those that no hook saw."""
    if any(session.is_live for session in waiting.unasked):
        what = "Some sessions wait for your yes, since the judge was not allowed to read them when they ran."
        notices.put(notices.UNASKED, f"{what} In a terminal, `self-improve-hook judge` lists them and asks.")
    else:
        notices.drop(notices.UNASKED)
