"""Takes secrets out of the Markdown of entries, and leaves the fields by which an entry is recognised."""

from __future__ import annotations

import re

from self_improve.text.redaction.redact import redact

_NAMING_FIELD = re.compile(
    r"(?:^|(?<=\r))[-* ]*"
    r"(?:Pattern-Key[*:\s]+[a-z-]+\.[a-z0-9_.-]{1,60}|(?:Project-Id|Machine)[*:\s]+[\w.-]{1,40}|Former-Id[*:\s]+[A-Z0-9-]+)"
    r"[ \t]*(?=[\r\n]|$)",
    re.MULTILINE,
)
"""A line with a value in the form that we write. Such a value holds a digest, which can look like a key."""


def redact_entries(text: str) -> str:
    pieces, done = [], 0
    for field in _NAMING_FIELD.finditer(text):
        pieces += [redact(text[done : field.start()]), field[0]]
        done = field.end()
    return "".join(pieces) + redact(text[done:])
