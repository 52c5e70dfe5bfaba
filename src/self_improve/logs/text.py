"""A log's words, times and counts, made fit to show."""

from __future__ import annotations

from functools import lru_cache

from self_improve.events import clock
from self_improve.text.excerpt import redacted


@lru_cache(maxsize=4096)
def shown(text: str, limit: int = 300) -> str:
    """Redacted, on one line, and with nothing that steers a terminal or reorders what it shows."""
    text = " ".join(redacted(text, limit).split())
    return text if text.isprintable() else "".join(letter if letter.isprintable() else "?" for letter in text)


def stamp(moment: float) -> str | None:
    try:
        return clock.stamp(moment)
    except (OverflowError, OSError, ValueError):  # No time is known, or none that the calendar has.
        return None


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
