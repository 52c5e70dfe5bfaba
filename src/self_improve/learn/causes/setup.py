"""The machine or the project is set up in a way that the call did not expect."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.case import Case, Finding
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("setup", "interpreter", "variable")

_OF_THE_MACHINE = ("git identity", "conda activate", "externally-managed-environment")


def judge(case: Case) -> Finding:
    family, subject = case.failure.family, case.failure.subject
    fix = case.fixed_without_edit(*fixes.HOW_IT_IS_RUN, *fixes.PREPARED, *fixes.ARGUMENTS)
    if family == "variable":
        fix = case.fixed_without_edit("variable", "through", "setup")
        is_work = bool(case.fix and case.fix.edited)
        return Finding(f"{case.job} needs {code(subject)} to be set.", 1 if fix or not is_work else 2, fix)
    if family == "interpreter":
        interpreter = code(subject) if subject.startswith("/") else "its interpreter"
        return Finding(f"{case.job} does not start, since {interpreter} does not exist {case.where}.", 1, fix)
    is_own_fix = fix is not None and fix.kind in (*fixes.HOW_IT_IS_RUN, "setup") and subject != "git identity"
    return Finding(case.fails_with, 1, fix, everywhere=subject in _OF_THE_MACHINE and not (case.host or is_own_fix))
