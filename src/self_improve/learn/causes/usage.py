"""A program has no such option or subcommand."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.case import NEVER, Case, Finding, by_fix
from self_improve.text.excerpt import code
from self_improve.text.shell.command import PACKAGE_MANAGERS

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("usage", "bsd-sed")

# What these accept depends on the project's plugins, versions and scripts.
_OF_THE_PROJECT = PACKAGE_MANAGERS | frozenset(
    "pytest jest vitest eslint tsc playwright make just task python python3 node gradle mvn rails rake".split()
)


def judge(case: Case) -> Finding | None:
    step, word = case.call.culprit, case.failure.subject
    if not step or case.is_typo:
        return None
    fix = case.fixed_by(*fixes.HOW_IT_IS_RUN, *fixes.ARGUMENTS)
    if case.failure.family == "bsd-sed":
        summary = f"`sed` {case.where} is BSD's: `-i` needs a suffix, which may be `''`, and GNU syntax fails."
        return Finding(summary, 1, fix, everywhere=not case.host, is_general=True)
    if case.fix and not fix:  # The same words worked later: the program was being written, built or upgraded.
        prepared = case.fixed_without_edit("install", "build")
        return by_fix(case, prepared, 2) if prepared else None
    if not word.strip("-") or not any(word.lstrip("-") in typed for typed in step.words):  # Some script passed it on.
        if fix and fix.kind in fixes.HOW_IT_IS_RUN and not fix.edited:
            return by_fix(case, fix)
        return Finding(case.fails_with, 2 if word.startswith("-") else NEVER)
    if fix and fix.edited and word in fix.step.words and fix.kind != "bare":
        return None
    is_own = step.path.startswith(".") or (step.program, step.verb) in (("go", "run"), ("cargo", "run"))
    everywhere = not (case.host or step.prefix or "/" in step.path or is_own or step.program in _OF_THE_PROJECT)
    job = case.failure.job
    if step.program in _OF_THE_PROJECT and not step.verb and step.operands and step.program.startswith(("py", "node")):
        job = f"{job} {step.operands[0]}" if "." in step.operands[0] and step.program != "pytest" else job
    summary = f"{code(job)} does not accept {code(word)} {'on this machine' if everywhere else case.where}."
    return Finding(summary, 2 if step.is_probe and not fix else 1, fix, everywhere)
