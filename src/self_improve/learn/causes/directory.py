"""A path, a script or the project itself is not found, often because the call ran in the wrong directory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.case import NEVER, Case, Finding, by_fix
from self_improve.learn.difference import place
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("no-project", "missing-script", "path")


def judge(case: Case) -> Finding | None:
    family, step = case.failure.family, case.call.culprit
    moved = case.fixed_by("directory")
    if moved and step:
        # A shell left in a subdirectory is a slip until it happens again. A project that lives there is a fact.
        is_slip = case.call.folder(moved.step.folder) == "." or family == "path"
        return by_fix(case, moved, 2 if is_slip else 1)
    here = case.call.folder(case.call.cwd)
    if family == "path" and f"{case.failure.subject.removeprefix('./')}/".startswith(here + "/"):
        summary = f"The shell was still in {place(here)}, so {code(case.failure.subject)} was not found."
        return Finding(summary, 2, key="directory:.", in_this_folder=True)
    activated = case.fixed_without_edit("operands", *fixes.HOW_IT_IS_RUN)
    if activated and step and step.program in ("source", "."):
        return Finding(f"There is no {code(case.failure.subject)} to source {case.where}.", 1, activated)
    if family == "missing-script" and step and not (case.fixed_by("nothing", "step", "add") or case.is_typo):
        fix = case.fixed_by("verb", "options", "program", "through")
        where = place(case.call.folder(step.folder))
        summary = f"{code(step.program)} has no script or target {code(case.failure.subject)} in {where}."
        return Finding(summary, 1, fix, in_this_folder=True)
    pointed = case.fixed_without_edit("options")
    if pointed and family == "no-project":
        return Finding(case.fails_with, 1, pointed, in_this_folder=True)
    prepared = case.fixed_without_edit("install", "build")
    if prepared:
        return by_fix(case, prepared, 2)
    return Finding(case.fails_with, NEVER, in_this_folder=True)
