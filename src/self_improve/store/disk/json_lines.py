"""One line of a log of JSON records, ours or a host's."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

LONGEST = 64 << 20
"""Bytes in a line. A transcript's longest hold pictures."""


def bounded(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each line, with its size. One that is too long comes as a stand-in that is no record."""
    while line := file.readline(LONGEST):
        size = len(line)
        if size == LONGEST and not line.endswith(b"\n"):
            while not line.endswith(b"\n") and (line := file.readline(1 << 20)):
                size += len(line)
            line = b"?" + line[-1:]
        yield line, size


def parse(line: bytes) -> dict[str, Any] | None:
    """None unless it is a whole JSON object. orjson would refuse the halves of emoji that real transcripts hold."""
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def ending(file: Path, offset: int) -> str:
    """A digest of the bytes just before an offset. Once it differs, the file was rewritten, and not only added to."""
    with file.open("rb") as lines:
        start = lines.seek(max(0, offset - 2048))
        return hashlib.sha256(lines.read(offset - start)).hexdigest()[:16]
