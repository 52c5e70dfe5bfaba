"""What follows a session: a drain, a reflection, and if a model was chosen, one worker that asks it."""

from __future__ import annotations

import os

from self_improve.continuity import rendering
from self_improve.hosts import launch
from self_improve.learn import drain
from self_improve.reflect import run
from self_improve.store import config, faults, ledger, locks, pending, places, switch
from self_improve.store.problem import Busy, Problem, Refused
from self_improve.store.workspace import Project


def drain_and_reflect(attempts: int | None = None) -> drain.Drained:
    """Hold the writer's lock."""
    done = drain.drain(attempts)
    with ledger.writing() as book:
        rendering.render(book)
        due = book.due()
        for root, attended in due.items():
            try:
                if not switch.is_off(root):
                    run.reflect(book, Project(root), attended)
                book.clear_due(root)
            except Problem as problem:
                done.filed.problems.append(problem)
            except OSError as error:
                done.filed.problems.append(
                    Refused(f"{error.filename}: {error.strerror}. Correct that, then run `reflect`.")
                )
    if not done.filed.problems:
        pending.note_drained(done.sizes)
    if due and config.values(places.home())["evaluator"] != "rules":
        launch.detached("background-consult", *(f"{int(attended)}{root}" for root, attended in due.items()))
    return done


def after_a_session() -> None:
    try:
        with locks.writer(seconds=60):
            problems = [] if pending.is_drained() else drain_and_reflect(attempts=1).filed.problems
    except Busy:
        return  # The logs keep. The next session start drains them.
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
