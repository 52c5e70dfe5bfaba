"""Who may read what was said. That was settled when its turn began, and later changes can only narrow it.

A turn for which nothing was settled waits for the user's yes: no hook saw it, or no model was chosen then.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from self_improve.events.event import Event
from self_improve.hosts import logins, table
from self_improve.store.disk import config, judge_off, places
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence, Words
from self_improve.store.state import private, turns, uninstalled
from self_improve.store.state.turns import Turn
from self_improve.text.shell import reach

NOBODY, UNASKED = "", "unasked"
"""In place of a login."""
Role = Literal["judge", "evaluator"]


@dataclass(frozen=True)
class Moment:
    session: str
    host: str
    project: str
    time: float


class Consent:
    """As it stands when it is first asked, so make a new one for each request."""

    def __init__(self, book: Ledger, role: Role = "judge", yes_to: str = "") -> None:
        """With `yes_to`, the value of the role's setting, the user says yes to that model now."""
        self._role, self._yes_to = role, yes_to
        self._permits = book.judge_progress.permits() if role == "judge" else {}
        self._judged_before = book.judge_progress.judged_before_consent()
        self._turns, self._private = cache(turns.of), cache(private.spans)
        self._uninstalled, self._current = cache(uninstalled.last_time), cache(logins.current)
        self._off_until = _finder_of_judge_off()

    def recipient(self, moment: Moment) -> str:
        """The login that may read it."""
        if self._is_private(moment) or moment.time <= self._off_until(moment.project):
            return NOBODY
        found = {self._of_a_turn(moment, turn) for turn in self._turns_at(moment)}
        return found.pop() if len(set(map(logins.account_of, found))) == 1 else NOBODY

    def offer(self, host: str, project: str) -> str:
        """The login that the user's yes is for."""
        backend = table.judge_of(host, self._yes_to) if self._yes_to else ""
        route = table.named(host).usual_route(project) if backend and backend == host else ""
        return backend and self._current(backend, route)

    def for_login(self, login: str) -> Recipient:
        account = logins.account_of(login)

        def may_read(moment: Moment) -> bool:
            return logins.account_of(self.recipient(moment)) == account

        def has_read(moment: Moment) -> bool:
            return moment.time <= self._judged_before.get(moment.session, 0) and self.recipient(moment) == UNASKED

        return Recipient(may_read, self._off_until, has_read)

    def for_a_reader(self, project: str, agent: str) -> Recipient:
        """Of `judge --questions` in a project, whether its judge is on or not. `agent` is its login, if it has one."""

        def off_until(folder: str) -> float:
            is_own = project in places.upwards(folder) and self._off_until(folder) == self._off_until(project)
            return 0 if is_own else self._off_until(folder)

        def may_read(moment: Moment) -> bool:
            if self._is_private(moment) or moment.time <= off_until(moment.project):
                return False
            accounts = {logins.account_of(turn.own) for turn in self._turns_at(moment)}
            return not agent or accounts <= {"", logins.account_of(agent)}

        return Recipient(may_read, off_until)

    def _is_private(self, moment: Moment) -> bool:
        return any(start <= moment.time <= end for start, end in self._private(moment.session))

    def _turns_at(self, moment: Moment) -> list[Turn]:
        return turns.at(self._turns(moment.session), moment.time) or [Turn(moment.time)]

    def _of_a_turn(self, moment: Moment, turn: Turn) -> str:
        settled = turn.judge if self._role == "judge" else turn.evaluator
        began = min([turn.time, *(first.time for first in self._turns(moment.session)[:1])])
        withdrawn = self._uninstalled(moment.host, moment.project)
        if settled and began > withdrawn:
            return settled
        permitted, when = self._permits.get(moment.session, ("", 0))
        if when <= withdrawn or (when < moment.time and not settled):
            permitted = ""
        permitted = self.offer(moment.host, moment.project) or permitted
        if not permitted:
            return UNASKED
        # A yes to the host's own model is a yes to the login that the turn ran under, and to no other.
        is_own = logins.backend_of(permitted) == logins.backend_of(turn.own)
        return settled or (turn.own if is_own else permitted)


@dataclass(frozen=True)
class Recipient:
    """A model behind one account, or whoever reads `judge --questions`."""

    _may_read: Callable[[Moment], bool]
    _off_until: Callable[[str], float]
    _has_read: Callable[[Moment], bool] = lambda moment: False

    def may_read(self, event: Event) -> bool:
        return self._may_read(Moment(event.session, event.host, event.project, event.time)) and self._is_open(event)

    def may_know(self, seen: Evidence | Words, project: str) -> bool:
        """Of a lesson's evidence, in a request about `project`."""
        moment = Moment(seen.session, seen.host, seen.project, seen.time)
        if not (self._may_read(moment) or (seen.project == project and self._has_read(moment))):
            return False
        call = Event(kind="call", action="shell", time=seen.time, cwd=os.path.join(seen.project, seen.folder))
        return self._is_open(call.but(text=seen.context.replace("`", " "), output=seen.error))

    def _is_open(self, event: Event) -> bool:
        """It touches no folder that had the judge off."""
        folders = reach.of_a_call(event) if event.kind == "call" else filter(None, [event.cwd])
        return all(event.time > self._off_until(folder) for folder in folders)


def _finder_of_judge_off() -> Callable[[str], float]:
    """Gives `judge_off.until` for any path. Its project may have had no session yet, and so no marker."""

    def of_a_folder(folder: str) -> float:
        project = places.main_checkout(places.find_checkout(folder))
        if os.path.exists(config.project_file(project)):
            config.load(project)  # It writes the marker.
        return judge_off.until(project)

    @cache
    def of_one(path: str) -> float:
        return max(of_a_folder(path) if os.path.isdir(path) else -math.inf, judge_off.own_end(path))

    return cache(lambda path: max(map(of_one, places.upwards(path)), default=-math.inf))
