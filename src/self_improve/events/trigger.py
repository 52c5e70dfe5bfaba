"""Recognises a kind of command before it runs: the one that a lesson warns of, or the one that it recommends.

A trigger is a plain dict, since it travels through the index:

    start   the words that the step starts with, such as ["rtk", "bun"]
    verb    its subcommand, if that matters
    word    an option or a name that is among its arguments
    under   a folder in which one of its arguments lies
    folder  where it runs
    host    the remote host that it runs on
    swap    for a plain substitution: the text that is wrong, and the text that is right
"""

from __future__ import annotations

from self_improve.events.command import Invocation, invocations, is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Trigger = dict[str, Any]

_CHANGES_PATH = ("source", ".", "export", "eval", "nvm", "conda", "pyenv")


def first_match(trigger: Trigger, steps: list[Invocation], folder: str) -> int | None:
    """After a step that changes the PATH or the directory, the lesson's condition can no longer be checked."""
    if trigger.get("folder", folder) != folder:
        return None
    for at, step in enumerate(steps):
        if matches(trigger, step):
            return at
        if step.program in _CHANGES_PATH or (step.program in ("cd", "pushd") and "folder" in trigger):
            break
    return None


def matches(trigger: Trigger, step: Invocation) -> bool:
    launch = [*step.prefix, step.path, *step.arguments]
    start = trigger["start"]
    while launch and is_assignment(launch[0]) and launch[0] != start[0]:
        if launch.pop(0).startswith("PATH="):
            return False
    if launch[: len(start)] != start or step.host != trigger.get("host", ""):
        return False
    if trigger.get("verb", step.verb) != step.verb:
        return False
    if "under" in trigger and not any(word.startswith(trigger["under"] + "/") for word in step.arguments):
        return False
    return "word" not in trigger or step.has(trigger["word"])


def rewritten(trigger: Trigger, command: str) -> str | None:
    """The command with every matching step corrected and nothing else changed, or None if that cannot be done."""
    wrong, right = trigger["swap"]
    at = command.find(wrong)
    while at >= 0:
        candidate = command[:at] + right + command[at + len(wrong) :].lstrip(" " * (not right))
        if _corrects_one_step(trigger, invocations(command), invocations(candidate)):
            command, at = candidate, at + len(right) - 1
        at = command.find(wrong, at + 1)
    return None if any(matches(trigger, step) for step in invocations(command)) else command


def _corrects_one_step(trigger: Trigger, before: list[Invocation], after: list[Invocation]) -> bool:
    changed = [(old, new) for old, new in zip(before, after, strict=False) if old.words != new.words]
    if len(before) != len(after) or len(changed) != 1:
        return False
    return matches(trigger, changed[0][0]) and not matches(trigger, changed[0][1])
