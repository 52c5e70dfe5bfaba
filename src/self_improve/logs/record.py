"""One entry of a log, whatever its format, and the count of what could not be read."""

from __future__ import annotations

from dataclasses import dataclass, field

ERROR, WARN, INFO, DEBUG = "error", "warn", "info", "debug"

Record = tuple[float | None, str, str, str]
"""Seconds since 1970 in UTC, if known; one of the four levels; the message; and the module, or "".

A plain tuple, since a million of them may pass. They come in the file's order, which need not be that of time. A stack
trace belongs to the record before it: the message then has further lines, the one that names the exception second.
"""

_SHOWN = 5


@dataclass
class Unread:
    count: int = 0
    samples: list[tuple[str, int, str]] = field(default_factory=list)
    """The first few: the file, the line's number, and why, with the start of the line."""

    def add(self, file: str, line: int, cause: str) -> None:
        self.count += 1
        if len(self.samples) < _SHOWN:
            self.samples.append((file, line, cause))
