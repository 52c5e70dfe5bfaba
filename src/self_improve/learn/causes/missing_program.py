"""The shell cannot find a program, or may not run it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn import fixes, retry
from self_improve.learn.case import NEVER, Case, Finding, by_fix, is_one_slip
from self_improve.text.excerpt import code
from self_improve.text.shell import roles
from self_improve.text.shell.command import PACKAGE_MANAGERS, base_name

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("missing-program", "not-executable")


def judge(case: Case) -> Finding | None:
    name, step = case.failure.subject, case.call.culprit
    if name.startswith("_"):  # The host copies the user's aliases and functions, but not their private helpers.
        return Finding(f"An alias or function of this shell is broken: {code(case.failure.line)}.", everywhere=True)
    if not step or case.fixed_by("add") or _is_typo(case):
        return None
    if _gets_installed(case) and not (case.fix and case.fix.kind == "program" and "/" in case.fix.step.path):
        return None
    prepared = case.fixed_by(*fixes.PREPARED)
    if case.failure.family == "not-executable":
        return Finding(f"{code(name)} is not executable.", 2, case.fixed_by("through", "program"))
    if "/" in name or "\\" in name:  # A file that is not there yet, or not where the agent stands.
        fix = case.fixed_without_edit("directory", "program", *fixes.PREPARED)
        return by_fix(case, fix, 2) if fix else Finding(case.fails_with, NEVER)
    if prepared and prepared.kind != "setup":
        return by_fix(case, prepared)
    if case.fixed_by("nothing"):
        return None
    fix = case.fixed_by(*fixes.HOW_IT_IS_RUN, "setup")
    if name != next((word for word in step.launch if "=" not in word), ""):  # A script or a runner wanted it.
        if case.fix and case.fix.edited and "/" in step.path:  # The script was being written.
            return None
        is_hook = any(sign in case.failure.line for sign in ("hooks/", ".husky/"))
        summary = f"{'A hook of ' if is_hook else ''}{case.job} needs {code(name)}, which is not found {case.where}."
        return Finding(summary, 1 if fix or is_hook else 2, fix)
    is_local = bool(fix) and _is_of_the_project(case)
    everywhere = not is_local and not case.host
    summary = f"{code(name)} is not on the PATH {'on this machine' if everywhere else case.where}."
    key = fix.key if fix and is_local and fix.kind != "program" else ""
    return Finding(summary, 2 if step.is_probe and not fix else 1, fix, everywhere, key)


def _is_of_the_project(case: Case) -> bool:
    """`pytest` → `uv run pytest` holds in this project; `python` → `python3` holds in all."""
    fix, old = case.fix, case.call.culprit
    if not fix or not old:
        return False
    if fix.kind != "program":
        return fix.kind != "bare"
    new = next(word for word in fix.step.launch if "=" not in word or word == fix.step.path)
    is_inside = "/" in new and not case.call.folder(new).startswith(("/", "~", "$"))
    is_rival = {old.program, fix.step.program} <= PACKAGE_MANAGERS
    return is_inside or is_rival or "env" in new


def _is_typo(case: Case) -> bool:
    name, old = case.failure.subject, case.call.culprit
    following = [step for call in case.later[:3] if call.worked for step in call.steps]
    return bool(old) and any(
        old and old.arguments == step.arguments and not retry.is_alike(old, step)
        for step in following
        if is_one_slip(name, step.program)
    )


def _gets_installed(case: Case) -> bool:
    name = base_name(case.failure.subject)
    steps = [step for call in case.later[: fixes.WINDOW] if call.worked for step in call.steps]
    return any(
        roles.enabling(step) == "add" and any(base_name(word).partition("@")[0] == name for word in step.operands)
        for step in steps
    )
