"""Takes secrets out of text before it is written anywhere.

Every call pays for this module. `secret_table`, and `re` with it, is imported only when one of its `triggers` is in
the text, `passwords` only for one of its cues, and `randomness` only for a word that could be a key.
"""

from __future__ import annotations

from self_improve.text.redaction import triggers

MASK = "[REDACTED]"
VERSION = 3
"""Raise it when more is caught: what is stored is then cleaned again."""

_IN_A_KEY = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/\\_=.~%-"
_OTHERS = bytes(range(256)).translate(None, _IN_A_KEY)
_AS_SHAPE = bytes.maketrans(_IN_A_KEY + _OTHERS, b"a" * 26 + b"A" * 26 + b"0" * 10 + b"-" * 9 + b" " * len(_OTHERS))
_SWITCHES = (b"a0", b"0a", b"A0", b"0A", b"aA")
_TOPS: dict[str, str] = {}


def redact(text: str) -> str:
    text = _without_random_keys(_without_known_forms(_without_passwords(text, triggers.CUES)))
    return _without_passwords(text, (MASK.lower(),))  # A quote or a space in a secret leaves the rest of it behind.


def as_redacted(top: str) -> str:
    """A checkout in a folder with a random name has lost that name in commands, but not in its events' `cwd`."""
    if top not in _TOPS:
        _TOPS[top] = redact(top + "/src").removesuffix("/src")
    return _TOPS[top]


def with_checkout(text: str, top: str) -> str:
    """A redacted text that names its checkout again, where the checkout's path was masked as a secret."""
    return text.replace(as_redacted(top), top)


def _without_passwords(text: str, possible: tuple[str, ...]) -> str:
    lower = text.lower()
    cues = [cue for cue in possible if cue in lower]
    if not cues:
        return text
    from self_improve.text.redaction.passwords import without_passwords

    return without_passwords(text, cues, MASK)


def _without_random_keys(text: str) -> str:
    kept, done, at = [], 0, 0
    raw = text.encode("ascii", "replace")
    for escape in (b"\\n", b"\\u", b"\\x"):  # Escaped Chinese would pass for a key.
        raw = raw.replace(escape, b"  ")
    for shape in raw.translate(_AS_SHAPE).split(b" "):
        if len(shape) >= 12 and (sum(map(shape.count, _SWITCHES)) > 2 or max(map(len, shape.split(b"-"))) >= 14):
            from self_improve.text.redaction.randomness import keys_in

            for start, end in keys_in(text, at, at + len(shape), MASK):
                kept += [text[done:start], MASK]
                done = end
        at += len(shape) + 1
    return "".join(kept) + text[done:]


def _without_known_forms(text: str) -> str:
    found = triggers.found_in(text)
    if not found:
        return text
    from self_improve.text.redaction.secret_table import masked

    return masked(text, found, MASK)
