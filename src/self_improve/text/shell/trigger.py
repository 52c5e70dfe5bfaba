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

from self_improve.text.shell.command import Invocation, is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Trigger = dict[str, Any]

CHANGES_PATH = ("source", ".", "export", "eval", "nvm", "conda", "pyenv", "alias")
_PASS_THROUGH = ("env", "nohup", "nice", "exec", "timeout")
_MOVES = frozenset(
    "-C -f -F -w --prefix --cwd --dir --directory --project --manifest-path --filter --workspace".split()
)


def is_met(trigger: Trigger, steps: Sequence[Invocation], folder: str) -> bool:
    """After a step that changes the PATH or the directory, the lesson's condition can no longer be checked."""
    if trigger.get("folder", folder) != folder:
        return False
    for step in steps:
        if matches(trigger, step):
            return True
        if step.program in CHANGES_PATH or (step.changes_folder and "folder" in trigger):
            break
    return False


def matches(trigger: Trigger, step: Invocation) -> bool:
    launch, start = [*step.prefix, step.path, *step.arguments], trigger["start"]
    while launch and launch[0] != start[0] and _passes_through(launch[0]):
        del launch[0]
    if launch[: len(start)] != start or step.host != trigger.get("host", "") or step.is_wrapped:
        return False
    if "verb" in trigger and (trigger["verb"] != step.verb or {"--version", "--help"} & set(step.arguments)):
        return False
    if "folder" in trigger and any(word.partition("=")[0] in _MOVES for word in step.arguments):
        return False
    if "under" in trigger and not any(word.startswith(trigger["under"] + "/") for word in step.arguments):
        return False
    return "word" not in trigger or step.has(trigger["word"])


def _passes_through(word: str) -> bool:
    return (
        word in _PASS_THROUGH or word.rstrip("sm").isdigit() or (is_assignment(word) and not word.startswith("PATH="))
    )
