"""Checks the keys that an answer gives its lesson. A key that fails costs only itself."""

from __future__ import annotations

from self_improve.judge import checks
from self_improve.judge.answers import Answer, Refusal
from self_improve.text import keys
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.redaction.redact import MASK

_MOST = 6


def checked(answer: Answer, trusted: list[str], feedback: list[str]) -> tuple[str, list[str]]:
    """The sound keys as a Keys field, and why each other one is left out.

    A command or a path has to stand in one of the `trusted` texts. So do words that stand in a text of `feedback`.
    """
    sound, faults = [], []
    for text in map(str.strip, answer.keys[:_MOST]):
        try:
            _check(text, trusted, feedback)
        except Refusal as refusal:
            faults.append(str(refusal))
        else:
            sound.append(text)
    return ", ".join(dict.fromkeys(sound)), faults


def _check(text: str, trusted: list[str], feedback: list[str]) -> None:
    if redacted(text) != text or MASK in text:
        raise Refusal("it holds a secret")
    key = keys.read(text)
    if not key or keys.written_in(text) != [text]:
        raise Refusal(f'"{one_line(text, 80)}" is no command, no path, and not up to three words')
    if key.kind not in ("terms", "none") or (key.kind == "terms" and checks.stands_in(key.value, feedback)):
        checks.of_names(f"`{key.value.replace('*', ' ')}`", trusted, [])
