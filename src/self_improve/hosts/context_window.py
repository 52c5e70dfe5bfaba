"""How full the model's context is, from the token counts near the end of a transcript."""

import os

CROWDED, NEARLY_FULL = 60, 85
"""Percent."""
_TAIL = 1 << 18


def tail_of(transcript: str) -> bytes:
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
            return file.read()
    except (OSError, ValueError):
        return b""


def number(text: bytes, name: str) -> int:
    """The first value of that name. Inside a string, where tool output lies, its quotes would be escaped."""
    value = text.partition(f'"{name}":'.encode())[2][:20].lstrip()
    return int(value[: len(value) - len(value.lstrip(b"0123456789"))] or 0)


def after_last(text: bytes, name: str) -> bytes:
    _, found, rest = text.rpartition(f'"{name}":'.encode())
    return rest if found else b""


def percent(used: int, size: object) -> int:
    """Where the host names no size, it is the smaller of the usual two that would hold so much."""
    known = size if isinstance(size, int) and size > 0 else 200_000 if used <= 200_000 else 1_000_000
    return min(100 * used // known, 100)
