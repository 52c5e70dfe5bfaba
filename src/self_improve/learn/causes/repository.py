"""The repository's own rules: what it ignores, what it protects, and how its commit messages must read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn.case import Case, Finding
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("ignored-path", "commit-message", "protected-branch")


def judge(case: Case) -> Finding:
    if case.failure.family == "protected-branch":
        return Finding(f"Not allowed here: the remote refuses the push with {code(case.failure.line, 110)}.")
    fix = case.fixed_by("operands", "options")
    if case.failure.family == "commit-message":
        return Finding(f"A hook checks commit messages here: {code(case.failure.line, 110)}.", 1, fix)
    lines = case.call.event.output.split("\n")
    after = next((lines[at + 1 : at + 2] for at, line in enumerate(lines) if line.strip() == case.failure.line), [])
    ignored = code(after[0]) if after and case.call.event.outcome == "failure" else "a path"
    finding = Finding(f"`git add` refuses {ignored}, which is in `.gitignore`.", 1, fix)
    if fix and not {"-f", "--force"} & set(fix.step.options):
        finding.fix_words = "Leave it out of `git add`."
    return finding
