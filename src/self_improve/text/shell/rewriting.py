"""What a guard does once the rough splitter suspects a command: the real parser confirms it, and corrects it."""

from __future__ import annotations

from typing import Any

from self_improve.text.shell.parser import Step, certain_steps
from self_improve.text.shell.trigger import CHANGES_PATH, is_met, matches


def is_bad(trigger: dict[str, Any], command: str, folder: str) -> bool:
    return is_met(trigger, certain_steps(command), folder)


def corrected(trigger: dict[str, Any], command: str) -> str | None:
    """With every matching step put right and nothing else changed, or None if that cannot be done."""
    wrong, right = trigger["swap"]
    if any(step.program in CHANGES_PATH for step in certain_steps(command)):
        return None
    at = command.find(wrong)
    # Whatever follows a heredoc's opening may be its body, which is data.
    while at >= 0 and "<<" not in command[:at]:
        rest = command[at + len(wrong) :]
        candidate = command[:at] + (right + rest if right else rest.lstrip(" "))
        if _corrects_one_step(trigger, certain_steps(command), certain_steps(candidate)):
            command, at = candidate, at + len(right) - 1
        at = command.find(wrong, at + 1)
    return None if any(matches(trigger, step) for step in certain_steps(command)) else command


def _corrects_one_step(trigger: dict[str, Any], before: list[Step], after: list[Step]) -> bool:
    changed = [(old, new) for old, new in zip(before, after, strict=False) if old.words != new.words]
    if len(before) != len(after) or len(changed) != 1:
        return False
    return matches(trigger, changed[0][0]) and not matches(trigger, changed[0][1])
