"""One line of a log of JSON records, ours or a host's."""

from __future__ import annotations

import json
from typing import Any

import orjson


def parse(line: bytes) -> dict[str, Any] | None:
    """None unless it is a whole JSON object."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:  # orjson refuses the halves of emoji that real transcripts hold, and paths that are not UTF-8.
            record = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            return None
    return record if isinstance(record, dict) else None
