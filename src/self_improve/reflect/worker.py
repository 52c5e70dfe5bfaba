"""The one background process that asks a model: the judge about sessions, then the evaluator about proposals.

The two jobs share the process and its lock, and no consent: each checks its own setting and logins before a request.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from self_improve.events.digest import digest
from self_improve.hosts import logins, table
from self_improve.judge.backends import relay
from self_improve.judge.consent import Role
from self_improve.judge.question import NoAnswer
from self_improve.reflect import evaluator_job, run, worker_lock
from self_improve.reflect.judge_job import JudgeJob
from self_improve.store.disk import config, places
from self_improve.store.entries.workspace import Project
from self_improve.store.problem import Busy, Problem
from self_improve.store.state import faults, switch


def work(projects: dict[str, bool], relayed_login: str) -> None:
    """Does both jobs, and logs what failed.

    `projects` are those whose proposals are for the evaluator, each with whether somebody attended its session. With
    `relayed_login`, Claude Code's mod has started this worker, for the sessions that only the mod can ask about.
    """
    settings = config.values(places.home())
    if settings["judge"] == "off" and not projects:
        return
    if switch.is_off_by_variable() or not os.path.isdir(places.state_dir()):
        return
    if relayed_login:
        relay.begin(settings["judge_idle_seconds"])
    worker = _Worker(settings, projects, relayed_login)
    try:
        with worker_lock.held_in_turn(worker.name()):
            worker.ask_the_judge()
            if projects:
                worker.ask_the_evaluator()
                worker.ask_the_judge()  # For sessions that ended meanwhile: their own workers have left at once.
        worker_lock.stop_if_purged()
    except (Busy, BrokenPipeError):
        return
    worker.log_problems()


class _Worker:
    def __init__(self, settings: dict[str, Any], projects: dict[str, bool], relayed_login: str) -> None:
        self._settings = settings
        self._projects = projects
        self._relayed_login = relayed_login
        self._judge = JudgeJob(settings, relayed_login)
        self._problems: list[tuple[Role, Problem]] = []

    def name(self) -> str:
        """Two workers have one name if they have the same logins and projects, so that either can do all the work."""
        if self._relayed_login:
            return digest(self._relayed_login)
        backends = {table.judge_of(host, self._settings["judge"]) for host in table.NAMES}
        if self._projects:
            backends.add(self._settings["evaluator"])
        own_logins = sorted(map(logins.current, backends - {"", "rules"}))
        return digest(repr((own_logins, sorted(self._projects.items()))))

    def ask_the_judge(self) -> None:
        if self._settings["judge"] != "off":
            with self._noting_problems("judge"):
                self._judge.read_all_that_waits()

    def ask_the_evaluator(self) -> None:
        with self._noting_problems("evaluator"):
            for root, attended in self._projects.items():
                if os.path.isdir(root) and not switch.is_off(root):
                    _evaluate(Project(root), attended)

    @contextmanager
    def _noting_problems(self, role: Role) -> Iterator[None]:
        """A problem ends the one job, and the other still runs."""
        worker_lock.stop_if_purged()
        try:
            yield
        except Busy:
            pass  # The work waits for the next worker.
        except Problem as problem:
            self._problems.append((role, problem))

    def log_problems(self) -> None:
        for failure in self._judge.judged.failures:
            self._problems.append(("judge", failure))
        for role, problem in self._problems:
            faults.log(role, problem.explained(role) if isinstance(problem, NoAnswer) else str(problem))


def _evaluate(project: Project, attended: bool) -> None:
    """Asks the evaluator about a project's proposals, and acts on its verdicts."""
    if evaluator_job.ask_about_proposals(project, config.values(project.root)):
        with worker_lock.writing() as book:
            run.reflect(book, project, attended)
