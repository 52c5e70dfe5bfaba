"""Corrects a command that breaks a `never type` clause, for a guard that was approved with `--rewrite`."""

from __future__ import annotations

from self_improve.text.checks import typed
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.shell import reading
from self_improve.text.shell.step import Step


def corrected(clause: Clause, replacement: str, command: str, is_powershell: bool = False) -> str | None:
    """The command with `replacement` for the clause's first word in every step that breaks it, and no other change.

    None if that cannot be done.
    """

    def steps_of(text: str) -> list[Step]:
        return typed.certain_steps(text, reading.read(text, is_powershell=is_powershell))

    if any(step.program in typed.CHANGES_PATH for step in steps_of(command)):
        return None
    wrong = clause.start[0]
    at = command.find(wrong)
    # Whatever follows a heredoc's opening may be its body, which is data.
    while at >= 0 and "<<" not in command[:at]:
        rest = command[at + len(wrong) :]
        candidate = command[:at] + (replacement + rest if replacement else rest.lstrip(" "))
        if _corrects_one_step(clause, steps_of(command), steps_of(candidate)):
            command = candidate
            at += len(replacement) - 1
        at = command.find(wrong, at + 1)
    if any(typed.fits(clause, step) for step in steps_of(command)):
        return None
    return command


def _corrects_one_step(clause: Clause, before: list[Step], after: list[Step]) -> bool:
    if len(before) != len(after):
        return False
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old.words != new.words]
    is_one = len({old.text for old, _ in changed}) == 1  # A loop has its step once for each round.
    return is_one and all(typed.fits(clause, old) and not typed.fits(clause, new) for old, new in changed)
