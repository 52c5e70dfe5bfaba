"""Which sessions wait for the judge, who may read them, and what that would cost."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from self_improve.events import clock
from self_improve.hosts import table
from self_improve.judge import questions
from self_improve.judge.question import tokens_in
from self_improve.store.disk import config
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.rulings import Unread
from self_improve.store.ledger.verdicts import About
from self_improve.store.state import switch

TRIES = 3
_BATCH = 40_000
"""Bytes of sessions. With the rest of a question, that fits into one argument of a command."""
_REPLY = 1500
"""Tokens, as a guess."""


@dataclass
class Batch:
    """Sessions that go into one question, if they fit."""

    backend: str
    sessions: list[Unread] = field(default_factory=list)

    @property
    def limit(self) -> int:
        """After a bad answer, half as much is asked."""
        return _BATCH >> self.sessions[0].tries


@dataclass
class Backlog:
    ready: list[Unread] = field(default_factory=list)
    """The newest first."""
    backends: dict[str, str] = field(default_factory=dict)
    """By session."""
    active: int = 0
    history: int = 0
    """Sessions that no hook saw, while the user has not agreed to their cost."""
    given_up: int = 0

    def batch(self) -> Batch:
        """Of one project and one host. Sessions that an answer failed on stay among themselves."""
        first = self.ready[0]
        alike = (it for it in self.ready if (it.project, it.host, it.tries) == (first.project, first.host, first.tries))
        return Batch(self.backends[first.session], list(alike))

    def drop(self, sessions: list[Unread]) -> None:
        self.ready = [it for it in self.ready if it not in sessions]


def is_judged(project: str) -> bool:
    return bool(project) and not switch.is_off(project) and config.values(project)["judge"] != "off"


def of(book: Ledger, settings: dict[str, Any], everything: bool = False) -> Backlog:
    """With `everything`, no session waits for its turn to be over, for the user's yes, or for good."""
    backlog, is_on = Backlog(), cache(is_judged)
    idle_since = clock.now() - settings["judge_idle_seconds"]
    may_read_history = book.verdicts().get(About.HISTORY.of())
    for it in book.rulings.unread():
        backend = table.judge_of(it.host, settings["judge"])
        if not backend or not is_on(it.project):
            continue
        if everything or (
            it.tries < TRIES and (it.has_ended or it.last <= idle_since) and (it.is_live or may_read_history)
        ):
            backlog.ready.append(it)
            backlog.backends[it.session] = backend
        elif it.tries >= TRIES:
            backlog.given_up += 1
        elif it.is_live:
            backlog.active += 1
        else:
            backlog.history += 1
    return backlog


@dataclass(frozen=True)
class Summary:
    backend: str
    tokens_a_day: int
    tokens_today: int
    waiting: int
    history: int
    given_up: int


def summary(book: Ledger, settings: dict[str, Any]) -> Summary:
    found = Backlog() if settings["judge"] == "off" else of(book, settings)
    spent, waiting = book.rulings.spent(clock.day(clock.now())), len(found.ready) + found.active
    return Summary(settings["judge"], settings["judge_tokens"], spent, waiting, found.history, found.given_up)


def cost_of(text: str) -> int:
    return tokens_in(questions.INSTRUCTIONS, text) + _REPLY


def cost(book: Ledger, backlog: Backlog) -> int:
    """In tokens. It grows a little as the judge adds to the standing lessons."""
    groups: dict[tuple[str, str], list[Unread]] = {}
    for it in backlog.ready:
        groups.setdefault((it.project, it.host), []).append(it)
    tokens = 0
    for sessions in groups.values():
        asked = questions.about(book, sessions)
        frame = asked.text.partition(questions.SESSIONS)[0]
        further = len(asked.text[len(frame) :].encode(errors="replace")) // _BATCH
        tokens += cost_of(asked.text) + further * cost_of(frame) if asked.text else 0
    return tokens


def left_today(book: Ledger, settings: dict[str, Any]) -> int:
    return int(settings["judge_tokens"] - book.rulings.spent(clock.day(clock.now())))
