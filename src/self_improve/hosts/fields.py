"""Reads values from a host's JSON, in which any field may be missing or of another type."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event

_NOT_IN_NAMES = bytes(range(33)) + b"!\"#$%&'()*+,/;<=>?@[\\]^`{|}~\x7f"


def text_of(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""


def name_of(record: dict[str, Any], name: str) -> str:
    """An id, fit for a log line and a database key."""
    return text_of(record, name)[:128].encode("ascii", "ignore").translate(None, _NOT_IN_NAMES).decode()


def part_of(record: dict[str, Any], name: str) -> dict[str, Any]:
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def blocks_of(content: object) -> list[dict[str, Any]]:
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def words_of(content: object) -> str:
    """Of a message, which is a text or a list of blocks."""
    return content if isinstance(content, str) else "\n".join(text_of(block, "text") for block in blocks_of(content))


def is_unattended(is_headless: bool) -> bool:
    chosen = os.environ.get("SELF_IMPROVE_ATTENDED")
    if chosen:
        return chosen == "0"
    return is_headless or os.environ.get("CI", "").lower() not in ("", "0", "false")


def note_read(event: Event, arguments: dict[str, Any], *names: str) -> None:
    """Makes the event that of a read which is about to run. `names` are the arguments that may have its path."""
    event.path_argument = next((name for name in names if text_of(arguments, name)), names[0])
    event.arguments = arguments if text_of(arguments, event.path_argument) else None
