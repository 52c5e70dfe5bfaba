"""A step's words as repairs compare and change them."""

from __future__ import annotations

from self_improve.text.shell.launchers import is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.repairs.repair import Edit
    from self_improve.text.shell.step import Step

_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%")
_CHANGE_NOTHING = frozenset("env timeout gtimeout time nice nohup".split())
"""Wrappers under which a program fails just as it does without them."""


def is_plain(word: str) -> bool:
    """No shell makes anything else of it."""
    return bool(word) and _PLAIN.issuperset(word) and not word.startswith("=")


def quoted(word: str, is_powershell: bool = False) -> str:
    if is_plain(word) and not (is_powershell and ("," in word or word[0] == "@")):
        return word
    if is_powershell:  # It takes the curly quotes for straight ones.
        return "'" + "".join(letter * 2 if letter in "'‘’‚‛" else letter for letter in word) + "'"
    return "'" + word.replace("'", "'\\''") + "'"


def start_of(step: Step) -> int:
    """The place of a step's first word that is no variable and no wrapper such as `timeout 30`."""
    for at, word in enumerate(step.prefix):
        if not (is_assignment(word) or word in _CHANGE_NOTHING or word.rstrip("sm").isdigit()):
            return at
    return len(step.prefix)


def core(step: Step) -> list[str]:
    """A step's words from `start_of` on."""
    return step.words[start_of(step) :]


def up_to_an_operand(step: Step) -> list[str]:
    """`pytest -q tests/cart` of `pytest -q tests/cart -x`. Empty if one of those words is for that one call only."""
    end = step.words.index(step.operands[0], len(step.prefix) + 1) + 1 if step.operands else len(step.words)
    words = step.words[start_of(step) : end]
    return words if all(map(is_plain, words)) else []


def replaced(step: Step, at: int, words: list[str], count: int = 1) -> list[Edit]:
    """The edit that puts words, as they are to be typed, in place of some of a step's. Empty if it cannot be made."""
    offsets, text = step.offsets, " ".join(words)
    if step.is_powershell and at == 0 and text.startswith("'"):
        text = f"& {text}"
    if step.is_in_a_word and not all(map(is_plain, words)):  # Its quotes would end those around the script.
        return []
    start, last = offsets[at], offsets[at + count - 1]
    if start is None or last is None:
        return []
    end = last + len(step.typed[at + count - 1])
    if words:
        return [(start, end, text)]
    if at + count < len(offsets) and offsets[at + count] == end + 1:
        return [(start, end + 1, "")]
    is_after_a_space = at > 0 and offsets[at - 1] == start - 1 - len(step.typed[at - 1])
    return [(start - is_after_a_space, end, "")]
