"""The shell read the command differently from how it was meant."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.case import Case, Finding
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("glob", "substitution", "shell")

_GLOBS = {
    "url": "zsh takes an unquoted `?` in a URL for a glob, and stops with `no matches found`.",
    "brackets": "zsh takes unquoted `[ ]` in an argument for a glob, and stops with `no matches found`.",
    "option": "zsh expands an unquoted `*` in an option such as `--include=*.py`, and stops with `no matches found`.",
    "path": "zsh stops with `no matches found` when a glob matches no file, even with `2>/dev/null`.",
}


def judge(case: Case) -> Finding:
    finding = _finding(case)
    finding.is_general = case.failure.line not in finding.summary and "…" not in finding.summary
    return finding


def _finding(case: Case) -> Finding:
    family, subject = case.failure.family, case.failure.subject
    fix, everywhere = case.fixed_by(*fixes.ARGUMENTS), not case.host
    if family == "glob":
        pattern = case.failure.line.partition("found: ")[2]
        if fix and any(
            pattern in word and word != typed for word, typed in zip(fix.step.words, fix.step.typed, strict=True)
        ):
            return Finding(_GLOBS[subject], 1, fix, everywhere, fix_words="Put that argument in quotes.")
        # Looking for files that may not be there is no mistake, until it keeps stopping whole commands.
        return Finding(_GLOBS[subject], 2 if subject == "path" else 1, None, everywhere)
    if family == "substitution":
        is_redone = case.call.event.outcome == "failure"  # Often the command goes through, with holes in its text.
        is_fixed = (
            fix and is_redone and not any("`" in word.replace("\\`", "") and word[0] == '"' for word in fix.step.typed)
        )
        summary = "The shell runs backticks inside a double-quoted argument as commands."
        fix_words = "Keep backticks out of double quotes." if is_fixed else ""
        return Finding(summary, 1, fix if is_fixed else None, True, key=family, fix_words=fix_words)
    if subject == "backslash":
        return Finding("This shell drops the backslashes of an unquoted Windows path.", 1, fix, everywhere)
    if subject == "\\!":  # It is the host's shell that does this, wherever the command then runs.
        is_fixed = fix and "!" not in fix.step.text
        summary = "A `!` in a command reaches the program as `\\!`, even in single quotes."
        fix_words = "Write the command without `!`." if is_fixed else ""
        return Finding(summary, 1, fix if is_fixed else None, True, key="shell:bang", fix_words=fix_words)
    return Finding(f"The shell {case.where} stops with {code(case.failure.line, 110)}.", 1, fix, everywhere)
