"""Which sessions wait for the judge, who may read them, and what that would cost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from self_improve.events import clock
from self_improve.hosts import logins, table
from self_improve.judge import line_questions, questions
from self_improve.judge.consent import UNASKED, Consent, Moment
from self_improve.judge.instructions import for_a_request
from self_improve.judge.question import tokens_in
from self_improve.recall import news
from self_improve.store.disk import config
from self_improve.store.ledger.judge_progress import Unread
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import switch

TRIES = 3
_BATCH = 40_000
"""Bytes of sessions."""
_REPLY = 1500
"""Tokens, as a guess."""


@dataclass
class Batch:
    """Sessions that go into one question, if they fit."""

    sessions: list[Unread]

    @property
    def login(self) -> str:
        return self.sessions[0].login

    @property
    def limit(self) -> int:
        """After a bad answer, half as much is asked."""
        return _BATCH >> self.sessions[0].tries


@dataclass
class Backlog:
    ready: list[Unread] = field(default_factory=list)
    """The newest first."""
    active: int = 0
    unasked: list[Unread] = field(default_factory=list)
    """They wait for the user's yes."""
    other_login: int = 0
    """They may go only to an account that this process does not have."""
    given_up: int = 0

    def batches(self) -> list[Batch]:
        """Each is of one project, host and login. Sessions that an answer failed on stay among themselves."""
        by_kind: dict[tuple[str, str, str, int], list[Unread]] = {}
        for session in self.ready:
            by_kind.setdefault(_kind_of(session), []).append(session)
        return [Batch(sessions) for sessions in by_kind.values()]

    def drop(self, sessions: list[Unread]) -> None:
        self.ready = [session for session in self.ready if session not in sessions]

    def hold_back(self, session: Unread, recipients: dict[float, str]) -> None:
        """Counts a session that this process may not send."""
        if UNASKED in recipients.values():
            self.unasked.append(session)
        elif recipients:
            self.other_login += 1


def _kind_of(session: Unread) -> tuple[str, str, str, int]:
    return session.project, session.host, session.login, session.tries


def has_the_judge_on(project: str) -> bool:
    return bool(project) and not switch.is_off(project) and config.values(project)["judge"] != "off"


def of(
    book: Ledger,
    settings: dict[str, Any],
    at_once: bool = False,
    has_a_yes: bool = False,
    is_within_reach: Callable[[str], bool] = logins.is_within_reach,
) -> Backlog:
    """Sorts the unread sessions by what they wait for.

    With `at_once`, a session is ready even if its turn is not over, or the judge has given up on it.
    """
    backlog, is_on, can_ask = Backlog(), cache(has_the_judge_on), cache(is_within_reach)
    consent = Consent(book, yes_to=settings["judge"] if has_a_yes else "")
    for session in book.judge_progress.unread():
        backend = table.judge_of(session.host, settings["judge"])
        if not backend or not is_on(session.project):
            continue
        recipients = _recipients(book, consent, session)
        login = _first_usable(recipients, backend, can_ask)
        if not login:
            backlog.hold_back(session, recipients)
        elif at_once or _is_ready(session, settings):
            backlog.ready.append(_as_far_as_allowed(session, login, recipients))
        elif session.tries >= TRIES:
            backlog.given_up += 1
        else:
            backlog.active += 1
    return backlog


def _first_usable(recipients: dict[float, str], backend: str, can_ask: Callable[[str], bool]) -> str:
    for login in recipients.values():
        if logins.backend_of(login) == backend and can_ask(login):
            return login
    return ""


def _is_ready(session: Unread, settings: dict[str, Any]) -> bool:
    is_idle = session.last <= clock.now() - settings["judge_idle_seconds"]
    return session.tries < TRIES and (session.has_ended or is_idle)


def _recipients(book: Ledger, consent: Consent, session: Unread) -> dict[float, str]:
    """The login that may read each unread episode, by the episode's time, the earliest first."""
    found = {}
    for time in sorted(book.judge_progress.episode_times(session.session, session.since)):
        if login := consent.recipient(Moment(session.session, session.host, session.project, time)):
            found[time] = login
    return found


def may_be_read(book: Ledger, consent: Consent, session: Unread) -> bool:
    """Whether the session may still go to the login that it was gathered for."""
    return session.login in _recipients(book, consent, session).values()


def _as_far_as_allowed(session: Unread, login: str, recipients: dict[float, str]) -> Unread:
    """The session up to the last turn that the login may read. Later turns stay unread."""
    own_last = max(time for time, other in recipients.items() if logins.account_of(other) == logins.account_of(login))
    return replace(session, login=login, last=session.last if own_last == max(recipients) else own_last)


def permit(book: Ledger, settings: dict[str, Any], sessions: list[Unread]) -> None:
    """Keeps the user's yes to these sessions, and to the lessons that stand, for what the budget leaves over."""
    consent, now = Consent(book, yes_to=settings["judge"]), clock.now()
    evidence = (seen for lesson in book.lessons.all() if lesson.entry_id for seen in lesson.evidence)
    latest = {(seen.session, seen.host, seen.project): seen.time for seen in evidence}
    latest |= {(session.session, session.host, session.project): session.last for session in sessions}
    for (session, host, project), time in latest.items():
        if login := consent.offer(host, project):
            book.judge_progress.permit(session, login, max(now, time))


@dataclass(frozen=True)
class Summary:
    backend: str
    tokens_a_day: int
    tokens_today: int
    tokens_a_lesson: int | None
    """All that it has cost, divided by the lessons that it has worded and that have an entry. None with no such one."""
    waiting: int
    history: int
    """Sessions that wait for the user's yes."""
    other_login: int
    given_up: int
    faults: list[str]
    """Why it did not read, the last time that it tried."""


def summary(book: Ledger, settings: dict[str, Any]) -> Summary:
    is_on = settings["judge"] != "off"
    found = of(book, settings) if is_on else Backlog()
    kept = sum(lesson.is_judged and bool(lesson.entry_id) for lesson in book.lessons.all(with_evidence=False))
    return Summary(
        backend=settings["judge"],
        tokens_a_day=settings["judge_tokens"],
        tokens_today=book.judge_progress.spent(clock.day(clock.now())),
        tokens_a_lesson=book.judge_progress.spent_in_all() // kept if kept else None,
        waiting=len(found.ready) + found.active,
        history=len(found.unasked),
        other_login=found.other_login,
        given_up=found.given_up,
        faults=[text for _, text in news.about_the_judge(settings)],
    )


def cost_of(text: str) -> int:
    return tokens_in(for_a_request(text), text) + _REPLY


def cost(book: Ledger, backlog: Backlog, consent: Consent) -> int:
    """The tokens that the ready sessions would take. That grows a little as the judge adds to the standing lessons."""
    groups: dict[tuple[str, str, str], list[Unread]] = {}
    for session in backlog.ready:
        groups.setdefault((session.project, session.host, session.login), []).append(session)
    tokens = 0
    for sessions in groups.values():
        asked = questions.about(book, sessions[0].project, sessions, consent.for_login(sessions[0].login))
        before, _, in_sessions = asked.text.partition(questions.SESSIONS)
        frame = before.partition(f"# {line_questions.TITLE}\n")[0]  # Only the first request has those files.
        further = len(in_sessions.encode(errors="replace")) // _BATCH
        tokens += cost_of(asked.text) + further * cost_of(frame) if asked.text else 0
    return tokens


def left_today(book: Ledger, settings: dict[str, Any]) -> int:
    return int(settings["judge_tokens"] - book.judge_progress.spent(clock.day(clock.now())))
