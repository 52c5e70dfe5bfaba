"""Checks the keys that an answer gives its lesson. A key that fails costs only itself."""

from __future__ import annotations

from self_improve.judge import checks
from self_improve.judge.answers import Answer, Refusal
from self_improve.text import keys
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.redaction.redact import MASK


def checked(answer: Answer, trusted: list[str]) -> tuple[str, list[str]]:
    """The sound keys as a Keys field, and why each other one is left out.

    A command or a path has to stand in one of the `trusted` texts.
    """
    sound, faults = [], []
    for key in map(str.strip, answer.keys[: keys.MOST]):
        try:
            _check(key, trusted)
        except Refusal as refusal:
            faults.append(str(refusal))
        else:
            sound.append(key)
    return ", ".join(dict.fromkeys(sound)), faults


def _check(key: str, trusted: list[str]) -> None:
    if redacted(key) != key or MASK in key:
        raise Refusal("it holds a secret")
    kind = keys.kind_of(key)
    if not kind:
        raise Refusal(f'"{one_line(key, 80)}" is no command, no path, and not up to three words')
    if kind != "terms":
        checks.of_names(f"`{keys.named_by(key).replace('*', ' ')}`", trusted, [])
