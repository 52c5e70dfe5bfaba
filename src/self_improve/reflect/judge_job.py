"""The judge's job: it reads the sessions that wait, a batch at a time. Hold `worker_lock`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from self_improve.drain import backfill, drain, intake
from self_improve.events import clock
from self_improve.hosts import logins, table
from self_improve.hosts.claude.login import only_the_mod_reaches
from self_improve.judge import answers, backlog, check_reviews, gathering, line_questions, model, questions
from self_improve.judge.answer_checker import AnswerChecker
from self_improve.judge.answers import Answers
from self_improve.judge.backlog import Backlog, Batch
from self_improve.judge.consent import Consent
from self_improve.judge.instructions import for_a_request
from self_improve.judge.question import BadAnswer, NoAnswer, Unfinished, tokens_in
from self_improve.judge.questions import Questions
from self_improve.reflect import judge_changes, worker_lock
from self_improve.reflect.judge_changes import Applied
from self_improve.store.disk import config
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.judge_progress import Unread
from self_improve.store.state import notices


@dataclass
class Judged:
    applied: Applied = field(default_factory=Applied)
    sessions: int = 0
    tokens: int = 0
    failures: list[NoAnswer] = field(default_factory=list)
    is_over_budget: bool = False


def gather(
    settings: dict[str, Any],
    at_once: bool = False,
    has_a_yes: bool = False,
    is_within_reach: Callable[[str], bool] = logins.is_within_reach,
) -> Backlog:
    """Brings the ledger up to date, and returns `backlog.of` it.

    A long history is read without the writer's lock, and only what came meanwhile with it.
    """
    with ledger.reading() as book:
        parts = backfill.unread_words(book, backlog.has_the_judge_on)
    for part in parts:
        with worker_lock.writing() as book:
            intake.store(book, part)
    with worker_lock.writing() as book:
        judge_changes.catch_up(book, backlog.has_the_judge_on)
        waiting = backlog.of(book, settings, at_once, has_a_yes, is_within_reach)
        if waiting.ready:
            drain.settle(book).raise_problems()
    return waiting


class JudgeJob:
    def __init__(self, settings: dict[str, Any], relayed_login: str = "") -> None:
        """With `relayed_login`, only that login's sessions are read, through Claude Code's mod."""
        self._settings = settings
        self._relayed_login = relayed_login
        self._bad_in_a_row = 0
        self._failed_logins: set[str] = set()
        self.judged = Judged()

    def read_all_that_waits(self) -> None:
        """Looks again after each round, for sessions that ended meanwhile."""
        before = -1
        while self.judged.sessions > before:
            before = self.judged.sessions
            waiting = gather(self._settings, is_within_reach=self._is_within_reach)
            _tell_of_the_unasked(waiting)
            if gathering.is_on():
                with ledger.reading() as book:
                    gathering.hold_back_the_small(book, waiting)
                self._read_sessions(waiting)  # New Checks are reviewed with the next sessions, which spares a request.
            else:
                self.read(waiting)

    def read(self, waiting: Backlog, advance: Callable[[int], None] = lambda sessions: None) -> None:
        """Reads the sessions that are ready, and reviews new Checks. `advance` is told of each request's sessions."""
        for batch in self._read_sessions(waiting, advance):
            self._review_checks(batch)

    def _read_sessions(self, waiting: Backlog, advance: Callable[[int], None] = lambda sessions: None) -> list[Batch]:
        """Returns the last batch of each project and login that got an answer."""
        last_batches: dict[tuple[str, str], Batch] = {}
        while waiting.ready and not self.judged.is_over_budget:
            batch = waiting.batches()[0]
            if batch.login in self._failed_logins or not self._is_still_allowed(batch):
                waiting.drop(batch.sessions)
                continue
            try:
                self._ask(batch, batch.sessions)
                last_batches[batch.sessions[0].project, batch.login] = batch
            except NoAnswer as failure:
                self._note_failure(batch, failure)
            left = _still_unread(waiting.ready)
            finished = len(waiting.ready) - len(left)
            self.judged.sessions += finished
            advance(finished)
            waiting.ready = [session for session in left if session.tries < backlog.TRIES]
        return list(last_batches.values())

    def _review_checks(self, batch: Batch) -> None:
        """Asks about the Checks that the last answers gave the batch's project, and about those that replace them."""
        for _ in range(check_reviews.NARROWINGS + 1):
            before = len(self.judged.applied.reviewed)
            if self.judged.is_over_budget or batch.login in self._failed_logins or not self._is_still_chosen(batch):
                return
            try:
                self._ask(batch, [])
            except NoAnswer as failure:
                self._note_failure(batch, failure)
            if len(self.judged.applied.reviewed) == before:
                return

    def _note_failure(self, batch: Batch, failure: NoAnswer) -> None:
        """Gives up on the batch's login for this run, unless a smaller question may yet get a good answer."""
        self._bad_in_a_row += 1
        if isinstance(failure, BadAnswer) and self._bad_in_a_row < backlog.TRIES:
            return
        self._bad_in_a_row = 0
        self._failed_logins.add(batch.login)
        self.judged.failures.append(failure)
        notices.put(_topic(batch), failure.explained("judge"))

    def _is_within_reach(self, login: str) -> bool:
        if self._relayed_login:
            return login == self._relayed_login == only_the_mod_reaches()
        return logins.is_within_reach(login)

    def _is_still_chosen(self, batch: Batch) -> bool:
        """Since the backlog was gathered, the user may have logged in anew, turned the judge off or uninstalled."""
        first = batch.sessions[0]
        backend = table.judge_of(first.host, config.values(first.project)["judge"])
        if backend != logins.backend_of(batch.login) or not backlog.has_the_judge_on(first.project):
            return False
        return self._is_within_reach(batch.login)

    def _is_still_allowed(self, batch: Batch) -> bool:
        if not self._is_still_chosen(batch):
            return False
        with ledger.reading() as book:
            consent = Consent(book)
            return all(backlog.may_be_read(book, consent, session) for session in batch.sessions)

    def _ask(self, batch: Batch, sessions: list[Unread]) -> None:
        """About those of the batch's sessions, and about its project's Checks that are due for a review."""
        with ledger.reading() as book:
            left = backlog.left_today(book, self._settings)
            recipient = Consent(book).for_login(batch.login)
            first, limit = batch.sessions[0], min(batch.limit, left)
            asked = questions.about(book, first.project, sessions, recipient, limit, first.host)
        if asked.text and backlog.cost_of(asked.text) > left:
            self.judged.is_over_budget = True
            return
        try:
            found = self._answers(batch.login, asked.text) if asked.text else None
            if found and found.malformed and batch.sessions[0].tries + 1 < backlog.TRIES:  # At last, the rest will do.
                raise BadAnswer(f"the reply is malformed ({found.malformed[0]})")
        except BadAnswer:
            with worker_lock.writing() as book:
                for session in asked.until:
                    book.judge_progress.note_bad_answer(session)
            raise
        self._apply(batch, asked, found)

    def _apply(self, batch: Batch, asked: Questions, found: Answers | None) -> None:
        """Notes how far each session was read, and brings the entries in line with the answers."""
        project, read_until = Project(batch.sessions[0].project), asked.until
        read = [unread for unread in batch.sessions if unread.session in read_until] or batch.sessions
        attended = any(not unread.unattended for unread in read)
        with worker_lock.writing() as book:
            checked = AnswerChecker(book, project, list(read_until)).apply(found) if found else None
            for session, until in read_until.items():
                book.judge_progress.note_read(session, until)
            if asked.audits:
                book.set_flag(line_questions.this_week(project.root), True)
            if checked:
                self._bad_in_a_row = 0
                notices.drop(_topic(batch))
                self.judged.applied.add(judge_changes.carry_out(book, checked, project, attended))
                book.commit()

    def _answers(self, login: str, text: str) -> Answers:
        backend = "relay" if self._relayed_login else logins.backend_of(login)
        guess = backlog.cost_of(text)
        self._spend(guess)  # First, so that a worker that is killed again and again stays inside the budget too.
        try:
            response = model.ask(backend, model.for_the_judge(backend, self._settings, text, logins.route_of(login)))
        except NoAnswer as failure:
            self._spend(0 if isinstance(failure, Unfinished) else -guess)
            raise
        self._spend((response.tokens or tokens_in(for_a_request(text), text, response.text)) - guess)
        return answers.read(model.json_in(response))

    def _spend(self, tokens: int) -> None:
        self.judged.tokens += tokens
        with worker_lock.writing() as book:
            book.judge_progress.spend(clock.day(clock.now()), tokens)


def _still_unread(sessions: list[Unread]) -> list[Unread]:
    """Those of the sessions that are not yet read as far as they went when they were gathered."""
    with ledger.reading() as book:
        unread_now = {unread.session: unread for unread in book.judge_progress.unread()}
    left = []
    for gathered in sessions:
        now = unread_now.get(gathered.session)
        if now and now.since < gathered.last:
            left.append(replace(now, last=gathered.last, login=gathered.login))
    return left


def _topic(batch: Batch) -> str:
    return notices.JUDGE + logins.backend_of(batch.login)


def _tell_of_the_unasked(waiting: Backlog) -> None:
    """Tells the user of sessions that wait for a yes. `backfill` has told them of those that no hook saw."""
    if any(session.is_live for session in waiting.unasked):
        what = "Some sessions wait for your yes, since the judge was not allowed to read them when they ran."
        notices.put(notices.UNASKED, f"{what} In a terminal, `self-improve-hook judge` lists them and asks.")
    else:
        notices.drop(notices.UNASKED)
