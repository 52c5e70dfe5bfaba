"""An import fails. That is a lesson when the code is right and the way it was run is not."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.calls import Call
from self_improve.learn.case import Case, Finding, by_fix
from self_improve.learn.difference import FixKind
from self_improve.text.excerpt import code
from self_improve.text.shell import roles
from self_improve.text.shell.command import base_name

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("missing-module",)


def judge(case: Case) -> Finding | None:
    name = case.failure.subject
    if case.fixed_by("add") or _is_being_written(case, case.later[: fixes.WINDOW], "edit"):
        return None
    is_own_file = name.startswith((".", "/", "@/", "~/"))
    kinds: tuple[FixKind, ...] = (*fixes.HOW_IT_IS_RUN, *fixes.PREPARED, "directory")
    fix = case.fixed_without_edit(*kinds) if is_own_file else case.fixed_by(*kinds)
    if fix:
        return by_fix(case, fix, 2 if fix.edited and fix.kind not in ("install", "through", "program") else 1)
    if is_own_file or _is_being_written(case, case.earlier + case.later, "edit", "read"):
        return None
    summary = f"{case.job} cannot import {code(name)} {case.where}."
    # An interpreter lacks a package for good. In a JavaScript project that depends on what is installed today.
    if "No module named" in case.failure.line and not case.fixed_without_edit("nothing", "step"):
        return Finding(summary, 2 if _gets_installed(case) or "." in case.failure.line.partition("named")[2] else 1)
    return None if case.fix else Finding(summary, 2)


def _is_being_written(case: Case, calls: list[Call], *actions: str) -> bool:
    """A file is named after the module. `a.b` is in `b.py`, and `./b` in `b.ts`."""
    dotted = re.search(r"named '?([\w.]+)", case.failure.line)
    name = dotted[1].rpartition(".")[2] if dotted else base_name(case.failure.subject).partition(".")[0]
    paths = (call.event.subject for call in calls if call.event.action in actions)
    files = (re.sub(r"[/\\](?:__init__|index)\.\w+$", "", path) for path in paths)
    return any(base_name(file).partition(".")[0] == name for file in files)


def _gets_installed(case: Case) -> bool:
    steps = (step for call in case.later[: fixes.WINDOW] for step in call.steps)
    return any(roles.enabling(step) in ("add", "install") for step in steps)
