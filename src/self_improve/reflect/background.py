"""What follows a session: a drain, a reflection, and if a model was chosen, the start of the worker."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from self_improve.continuity import memory_files
from self_improve.drain import drain
from self_improve.events import clock
from self_improve.hosts import launch
from self_improve.reflect import missed_secrets, run
from self_improve.store.disk import config, locks, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.flags import About
from self_improve.store.problem import Busy, Problem, Refused
from self_improve.store.state import faults, pending, switch

_QUICKLY_READ = 50_000
"""Bytes of entries."""


def drain_and_reflect() -> drain.Drained:
    """Drains, reflects, and starts the worker for the evaluator. Hold the writer's lock."""
    done = _drain_and_write_notes(attempts=None)
    done.filed.problems += _reflect_and_start_the_worker(for_the_judge=False)
    _note_drained(done)
    return done


def _drain_and_write_notes(attempts: int | None) -> drain.Drained:
    done = drain.drain(attempts)
    missed_secrets.if_due()
    with ledger.writing() as book:
        memory_files.render(book)
    return done


def _reflect_and_start_the_worker(for_the_judge: bool) -> list[Problem]:
    projects, problems = _reflect()
    _start_the_worker(projects, for_the_judge)
    return problems


def _note_drained(done: drain.Drained) -> None:
    """After a problem, the next hook starts another drain."""
    if not done.filed.problems:
        pending.note_drained(done.sizes)


def _is_time_for_procedures(book: ledger.Ledger) -> bool:
    """Once a week, when there has been work on enough days for a habit."""
    week = About.SEARCH.of(int(clock.now() // (7 * clock.DAY)))
    is_due = len(book.workdays()[""]) >= 3 and week not in book.flags()
    if is_due:
        book.set_flag(week, True)
    return is_due


def _is_large(root: str) -> bool:
    files = (place.file(kind) for place in workspace.for_reading(Project(root)) for kind in workspace.FILES)
    return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) > _QUICKLY_READ


def _reflect() -> tuple[dict[str, bool], list[Problem]]:
    """Reflects on the projects that are due. Returns them, each with whether it was attended, and what failed."""
    problems = []
    with ledger.writing() as book:
        due = book.due()
        for root, attended in due.items():
            try:
                if not switch.is_off(root):
                    run.reflect(book, Project(root), attended)
                book.clear_due(root)
            except Problem as problem:
                problems.append(problem)
            except OSError as error:
                problems.append(Refused(f"{error.filename}: {error.strerror}. Correct that, then run `reflect`."))
    return due, problems


def _start_the_worker(projects: dict[str, bool], for_the_judge: bool) -> None:
    """Starts the worker if the projects have an evaluator, or if `for_the_judge` and there is a judge."""
    settings = config.values(places.home())
    if projects and settings["evaluator"] != "rules":
        launch.detached("background-judge", json.dumps(projects))
    elif for_the_judge and settings["judge"] != "off":
        launch.detached("background-judge")


def after_a_session() -> bool:
    """What a hook's background drain does. Hold the writer's lock.

    A hook may be waiting, so on a large store this leaves the rest to `reflect_on_what_is_due`, and returns True.
    """
    if pending.is_drained():
        _start_the_worker({}, for_the_judge=True)
        return False
    done = _drain_and_write_notes(attempts=1)
    with ledger.writing() as book:
        is_large = any(map(_is_large, book.due()))
        if _is_time_for_procedures(book):
            launch.detached("background-procedures")
    if not is_large:
        done.filed.problems += _reflect_and_start_the_worker(for_the_judge=True)
    _note_drained(done)
    _log(done.filed.problems)
    return is_large


def reflect_on_what_is_due() -> None:
    """The rest of `after_a_session` on a large store. If it is killed, the projects stay due for the next drain."""
    projects: dict[str, bool] = {}
    with suppress(Busy), locks.writer(seconds=60):  # The projects stay due.
        projects, problems = _reflect()
        _log(problems)
    _start_the_worker(projects, for_the_judge=True)


def _log(problems: list[Problem]) -> None:
    for problem in problems:
        if not isinstance(problem, Busy):
            faults.log("drain", str(problem))
