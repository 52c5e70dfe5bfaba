"""What follows a session: a drain, a reflection, and if a model was chosen, one worker that asks it."""

from __future__ import annotations

import os
from contextlib import suppress

from self_improve.continuity import rendering
from self_improve.drain import drain
from self_improve.events import clock
from self_improve.hosts import launch
from self_improve.reflect import recleaning, run
from self_improve.store.disk import config, locks, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.verdicts import About
from self_improve.store.problem import Busy, Problem, Refused
from self_improve.store.state import faults, pending, switch

_QUICKLY_READ = 50_000
"""Bytes of entries."""


def drain_and_reflect(attempts: int | None = None, is_awaited: bool = False) -> drain.Drained:
    """Hold the writer's lock. A hook that awaits the lessons is not kept for a reflection on a large store."""
    done = drain.drain(attempts)
    recleaning.if_due()
    with ledger.writing() as book:
        rendering.render(book)
        roots = list(book.due())
        if is_awaited and _is_time_for_procedures(book):
            launch.detached("background-procedures")
    if is_awaited and any(map(_is_large, roots)):
        launch.detached("background-reflect")  # If it is killed, the projects stay due for the next drain.
    else:
        done.filed.problems += _reflect()
    if not done.filed.problems:
        pending.note_drained(done.sizes)
    return done


def _is_time_for_procedures(book: ledger.Ledger) -> bool:
    """Once a week, when there has been work on enough days for a habit."""
    week = About.SEARCH.of(int(clock.now() // (7 * clock.DAY)))
    is_due = len(book.workdays()[""]) >= 3 and week not in book.verdicts()
    if is_due:
        book.set_verdict(week, True)
    return is_due


def _is_large(root: str) -> bool:
    files = (place.file(kind) for place in workspace.for_reading(Project(root)) for kind in workspace.FILES)
    return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) > _QUICKLY_READ


def _reflect() -> list[Problem]:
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
    if due and config.values(places.home())["evaluator"] != "rules":
        launch.detached("background-consult", *(f"{int(attended)}{root}" for root, attended in due.items()))
    return problems


def after_a_session() -> None:
    """Hold the writer's lock."""
    if not pending.is_drained():
        _log(drain_and_reflect(attempts=1, is_awaited=True).filed.problems)
    if config.values(places.home())["judge"] != "off":
        launch.detached("background-judge")


def reflect_on_what_is_due() -> None:
    with suppress(Busy), locks.writer(seconds=60):  # The projects stay due.
        _log(_reflect())


def _log(problems: list[Problem]) -> None:
    for problem in problems:
        if not isinstance(problem, Busy):
            faults.log("drain", str(problem))


def consult_model(arguments: list[str]) -> None:
    """Each argument is a project's root, after a digit that says whether somebody attended the session."""
    from self_improve.reflect import consult

    try:
        with consult.alone():
            for project, attended in ((Project(it[1:]), it[0] == "1") for it in arguments if os.path.isdir(it[1:])):
                if consult.on_proposals(project, config.values(project.root)):
                    with locks.writer(seconds=60), ledger.writing() as book:
                        run.reflect(book, project, attended)
    except Busy:
        return
    except Problem as problem:
        faults.log("evaluator", f"{problem}. The proposals wait; `self-improve-hook reflect` asks again.")
