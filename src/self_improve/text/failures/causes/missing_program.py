"""The shell cannot find a program, or may not run it."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import BY_A_PYTHON_RUNNER, HOW_IT_IS_RUN, PREPARED, Advice, Cause, Match
from self_improve.text.shell.paths import plain_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts

_ALWAYS_THERE = frozenset("awk cat cut find grep head ls mkdir rm sed sort tail tr wc".split())
_OF_PYTHON = frozenset("python pip pytest mypy ruff black".split())


def _is_of_the_project(facts: Facts) -> bool:
    """`python` → `.venv/bin/python` holds in this project; `python` → `python3` holds in all."""
    change = facts.change
    if not change:
        return False
    if change.kind != "program":
        return change.kind != "bare"
    path = plain_path(change.come.lstrip("& '\""))
    is_inside = "/" in path and not path.startswith(("/", "~", "$"))
    does_another_job = " " in change.gone  # Such as `uv add`, which needs a project.
    return is_inside or does_another_job or "env" in change.come or change.is_between_managers


def _not_found(facts: Facts) -> Advice | None:
    name = facts.subject
    if name.startswith("_"):  # The host copies the user's aliases and functions, but not their private helpers.
        fact = "Some of this shell's aliases and functions are broken for the agent."
        return Advice(fact, "Put `command` before a program that one of them shadows.", "broken-alias", True)
    # A file that is not there yet, or not where the agent stands; or the command has spoilt its own PATH.
    if "/" in name or "\\" in name or (name in _ALWAYS_THERE and "not recognized" not in facts.line):
        return None
    if not name[:1].isalpha() and not name.strip("0123456789abcdef."):  # Broken quoting has run a number or a hash.
        return None
    if facts.is_indirect and not any(sign in facts.line for sign in ("hooks/", ".husky/")):
        return None
    if facts.is_indirect:
        return Advice(f"A hook of {facts.job()} needs {code(name)}, which may be missing. Tell the user if it is.")
    everywhere = not (facts.host or _is_of_the_project(facts))
    where = "on this machine" if everywhere else facts.where
    return Advice(
        f"{code(name)} is not on the PATH {where}.",
        everywhere=everywhere,
        avoided_by=BY_A_PYTHON_RUNNER if name in _OF_PYTHON else (),
    )


def _no_interpreter(facts: Facts) -> Advice:
    first_line = code(f"#!/usr/bin/env {facts.subject.rpartition('/')[2]}")
    fact = f"There is no {facts.named()} {facts.where}."
    return Advice(fact, f"Start scripts with {first_line}.", everywhere=not facts.host)


def _is_run(match: Match) -> str | None:
    return match.subject if any(step.path == match.subject for step in match.ran) else None


CAUSES = (
    Cause(
        "interpreter",
        "trap",
        ("bad interpreter: {}", "{}: bad interpreter"),
        sample=("./run", "bash: ./run: /usr/bin/python: bad interpreter: No such file or directory"),
        subject=lambda match: (
            match.subject if match.subject.startswith(("/bin/", "/usr/bin/")) and "^M" not in match.line else None
        ),
        advice=_no_interpreter,
    ),
    Cause(
        "missing-program",
        "absence",
        (
            *("command not found: {}", "{}: command not found", "sh: *{}: not found", "{} is not recognized as"),
            *("^env: {}: no such file", "failed to spawn: {}", "^fish: unknown command: {}"),
            *("{}: executable file not found", "could not find executable {}", "command {} not found, "),
            "could not locate executable {}",
        ),
        sample=("python app.py", "bash: python: command not found"),
        advice=_not_found,
        lacks="program",
        fixes=(*HOW_IT_IS_RUN, *PREPARED, "directory"),
    ),
    Cause(
        "unbuilt-program",
        "circumstance",
        ("no such file or directory: {}", "{}: no such file or directory"),
        sample=("bin/shop", "bash: bin/shop: No such file or directory"),
        subject=_is_run,
        lacks="program",
        fixes=("program", *PREPARED, "directory"),
    ),
    Cause(
        "not-executable",
        "circumstance",
        ("^(eval):* permission denied: {}", "^zsh:* permission denied: {}", "sh: *{}: permission denied"),
        sample=("./run", "bash: ./run: Permission denied"),
        subject=_is_run,
        advice=lambda facts: Advice(f"{facts.named()} is not executable."),
        lacks="program",
        fixes=("through",),
    ),
)
