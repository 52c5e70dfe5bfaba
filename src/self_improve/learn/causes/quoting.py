"""The shell read the command differently from how it was meant."""

from __future__ import annotations

from dataclasses import replace

from self_improve.events.excerpt import code
from self_improve.learn.case import Case, Finding

FAMILIES = ("glob", "substitution", "shell")

_GLOBS = {
    "url": "zsh takes an unquoted `?` in a URL for a glob, and stops with `no matches found`.",
    "brackets": "zsh takes unquoted `[ ]` in an argument for a glob, and stops with `no matches found`.",
    "option": "zsh expands an unquoted `*` in an option such as `--include=*.py`, and stops with `no matches found`.",
    "path": "zsh stops with `no matches found` when a glob matches no file, even with `2>/dev/null`.",
}


def judge(case: Case) -> Finding:
    family, subject = case.failure.family, case.failure.subject
    cure, everywhere = case.cured_by("quoting", "operands", "options"), not case.host
    if family == "glob":
        quoted = case.cured_by("quoting")
        return Finding(_GLOBS[subject], 2 if subject == "path" and not quoted else 1, quoted, everywhere)
    if family == "substitution":
        if cure:
            cure = replace(cure, words="Keep backticks out of double quotes.")
        return Finding("The shell runs backticks inside a double-quoted argument as commands.", 1, cure, everywhere)
    if subject == "\\!":
        return Finding("A `!` in a command reaches the program as `\\!`, even in single quotes.", 1, cure, everywhere)
    return Finding(f"The shell {case.where} stops with {code(case.failure.line, 110)}.", 1, cure, everywhere)
