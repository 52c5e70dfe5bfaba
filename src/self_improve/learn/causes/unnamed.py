"""No wording is known for it, so only evidence counts: what fixed it with no edit, and whether it comes back."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.case import NEVER, Case, Finding, by_fix
from self_improve.learn.fixes import Fix
from self_improve.text.excerpt import code
from self_improve.text.failures.trouble import is_troubled
from self_improve.text.shell import roles
from self_improve.text.shell.parser import Step
from self_improve.text.shell.safety import is_unsafe

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("other", "work")

_TELLS_HOW_TO_CALL = re.compile(
    r"(?im)^[^\S\n]*usage:|--help\b|did you mean|accepts \w+ arg|(?:required|missing) (?:flag|arg|option)"
)


def judge(case: Case) -> Finding | None:
    step = case.call.culprit
    if case.call.event.action != "shell":
        return _of_a_tool(case)
    if not case.failure.line or not step or (step.displays and not step.verb):
        return None
    fix = case.fixed_without_edit(*fixes.HOW_IT_IS_RUN, *fixes.PREPARED, "directory")
    if fix and (case.failure.family == "other" or _is_same_work(step, fix)):
        return by_fix(case, fix, 2 if _may_be_chance(case, fix) else 1)
    switched = case.fixed_by("program")
    if switched and roles.enabling(step) in ("add", "install"):  # No edit explains why an install failed.
        return by_fix(case, switched)
    fixer = case.fixed_without_edit("fixer")
    if fixer:
        return Finding(f"{case.job} keeps failing on findings that a tool can correct.", 3, fixer, key=fixer.key)
    return None if case.failure.family == "work" else _by_weaker_evidence(case, step)


def _by_weaker_evidence(case: Case, step: Step) -> Finding:
    fix = case.fixed_without_edit("step", *fixes.ARGUMENTS)
    if fix:
        if fix.kind == "step":
            return Finding(case.fails_with, 1 if _is_named(case, fix) else 2, fix)
        is_usage = _TELLS_HOW_TO_CALL.search(case.call.event.output)
        is_telling = fix.words and fix.cost <= 3 and not _may_be_chance(case, fix)
        return Finding(case.fails_with, 1 if is_usage or is_telling else 2, fix)
    is_hidden = case.call.event.outcome == "success"
    if case.fix or is_hidden or step.only_looks or not is_troubled(case.failure.line.lower()):
        return Finding(case.fails_with, NEVER)
    return Finding(case.fails_with, 3 if step.program == "git" else 2)


def _of_a_tool(case: Case) -> Finding | None:
    again = case.next_use
    if not case.failure.line:
        return None
    if (
        again
        and again.event.argument_names != case.call.event.argument_names
        and again.event.subject == case.call.event.subject
    ):
        fix_words = f"It worked with the arguments {code(again.event.argument_names)}."
        return Finding(case.fails_with, 2, fix_words=fix_words, fix_call=again)
    return Finding(case.fails_with, 2)


def _may_be_chance(case: Case, fix: Fix) -> bool:
    """It may have been the state of that moment: a flaky test, a stale binary, git's index, a shell left somewhere."""
    line, step = case.failure.line.lower(), fix.step
    if "assert" in line or "expect" in line.replace("unexpected", ""):
        return True
    if fix.kind in fixes.PREPARED and _is_named(case, fix):
        return False
    if not is_troubled(line) and step.job != "git commit":
        return True
    if fix.kind in ("program", "through", "variable", "install") or fix.key.startswith(
        ("first:export", "first:source")
    ):
        return False
    is_stateful = (step.program == "git" and step.verb != "commit") or (fix.kind == "build" and "/" in step.path)
    return is_stateful or fix.kind == "directory" or case.failure.family == "work" or is_unsafe(fix.words)


def _is_named(case: Case, fix: Fix) -> bool:
    """The call that came first is about something that the error names, so it is no coincidence."""
    own = re.findall(r"[\w.]+", case.call.event.text.lower())
    words = set(re.findall(r"[\w.]{6,}", fix.words.lower())) - {*own, "first."}
    said = case.failure.line if case.failure.family == "work" else case.call.event.output
    return fix.key.startswith("first:") and any(word in said.lower() for word in words)


def _is_same_work(old: Step, fix: Fix) -> bool:
    """Running fewer tests, or another package's, is no fix."""
    return old.operands == fix.step.operands or fix.kind in fixes.PREPARED
