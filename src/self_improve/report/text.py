"""Text from entries and tool output, made fit to show."""

from __future__ import annotations

import re

from self_improve.text.excerpt import redacted

# These reorder or hide the text around them. The joiners stay, since emoji and several scripts need them.
_UNSEEN = re.compile("[\x80-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")


def shown(text: str, limit: int = 600) -> str:
    """Redacted and bounded, with what could not be seen spelled out."""
    return _UNSEEN.sub(lambda hit: f"[U+{ord(hit[0]):04X}]", redacted(text, limit))


def spans(text: str) -> list[tuple[str, bool]]:
    """Its parts, and whether Markdown would set each as code. No other Markdown is read, so there are no links."""
    parts = re.split(r"``(.+?)``|`([^`]+)`", text)
    return [(part.strip() if at % 3 else part, bool(at % 3)) for at, part in enumerate(parts) if part]


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
