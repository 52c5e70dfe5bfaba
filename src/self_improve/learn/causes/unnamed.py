"""No wording is known for it, so only evidence counts: what cured it with no edit, and whether it comes back."""

from __future__ import annotations

from self_improve.learn import cures, roles
from self_improve.learn.case import NEVER, Case, Finding, by_cure
from self_improve.learn.cures import Cure
from self_improve.recall.safety import is_unsafe

FAMILIES = ("other", "work")


def judge(case: Case) -> Finding | None:
    step, is_work = case.call.culprit, case.failure.family == "work"
    if not case.failure.line or (step and step.displays):
        return None
    cure = case.cured_without_edit(*cures.HOW_IT_IS_RUN, *cures.PREPARED, "directory")
    if cure and (not is_work or _is_same_work(case)):
        return by_cure(case, cure, 2 if _may_be_chance(case, cure) else 1)
    switched = case.cured_by("program")
    if switched and step and roles.enabling(step) in ("add", "install"):  # No edit explains why an install failed.
        return by_cure(case, switched)
    fixer = case.cured_without_edit("fixer")
    if fixer:
        return Finding(f"{case.job} keeps failing on findings that a tool can correct.", 3, fixer, key=fixer.key)
    if is_work:
        return None
    options = case.cured_without_edit("options")
    if options:
        return Finding(case.fails_with, 2 if _may_be_chance(case, options) else 1, options)
    other = case.cured_without_edit("step", "operands", "quoting")
    if other:
        return Finding(case.fails_with, 2, other)
    is_passing = bool(case.cure) or bool(step and roles.only_looks(step))
    return Finding(case.fails_with, NEVER if is_passing else 3 if step and step.program == "git" else 2)


def _may_be_chance(case: Case, cure: Cure) -> bool:
    """It may have been the state of that moment: a stale binary, git's index, a shell left somewhere."""
    if cure.kind in ("program", "through", "variable", "install"):
        return False
    is_stateful = cure.step.program == "git" or (cure.kind == "build" and "/" in cure.step.path)
    return is_stateful or cure.kind == "directory" or case.failure.family == "work" or is_unsafe(cure.words)


def _is_same_work(case: Case) -> bool:
    """Running fewer tests, or another package's, is no cure."""
    old, cure = case.call.culprit, case.cure
    return bool(old and cure and (old.operands == cure.step.operands or cure.kind in cures.PREPARED))
