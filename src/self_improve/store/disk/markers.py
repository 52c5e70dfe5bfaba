"""Marker files: the small files in the state directory, which hooks read and write without a lock.

A marker holds one value, which is replaced, or lines, which are appended. A kill or a full disk can tear a line. A torn
line has no newline, and the next `append` closes it with a NUL, so it neither passes for whole nor swallows the next.
A missing marker reads as an empty one.
"""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.store.disk import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TORN = "\0"


def read(path: str) -> str:
    return places.read_private(path)


def read_object(path: str) -> dict[str, Any]:
    """The JSON object in a marker. It is empty if the marker is damaged, or is just being replaced."""
    try:
        value = codec.loads(read(path) or "{}")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def lines(path: str, last_bytes: int = 0) -> list[str]:
    """The whole lines of a marker, or of its last bytes."""
    return [line for line in lines_and_gaps(path, last_bytes) if line is not None]


def lines_and_gaps(path: str, last_bytes: int = 0) -> list[str | None]:
    """The lines of a marker with None for each torn one, for a reader that has to be cautious after a loss."""
    text = _end_of(path, last_bytes) if last_bytes else read(path)
    *closed, unclosed = text.split("\n")
    found: list[str | None] = []
    for line in closed:
        if line in ("", _TORN):  # A lone NUL closed a line that another process was still writing, and then finished.
            continue
        found.append(None if _TORN in line else line)
    if unclosed:
        found.append(None)
    return found


def rows(path: str, width: int, last_bytes: int = 0) -> list[list[str]]:
    """The whole lines that have `width` words, each split into them."""
    split = map(str.split, lines(path, last_bytes))
    return [words for words in split if len(words) == width]


def number(word: str) -> float | None:
    """A time or a count as a marker holds it, or None if the word is damaged."""
    return float(word) if word.replace(".", "", 1).isdecimal() else None


def names_in(folder: str) -> list[str]:
    """The names of the markers in a folder."""
    return sorted(os.listdir(folder)) if os.path.isdir(folder) else []


def append(path: str, *new_lines: str) -> None:
    """Adds lines to a marker in one write. With no lines, it only makes sure that the marker exists."""
    text = "".join(f"{line}\n" for line in new_lines)
    if text and _end_of(path, 1) not in ("", "\n"):
        text = f"{_TORN}\n{text}"
    places.write_private(path, text)


def replace(path: str, text: str) -> None:
    """Replaces a marker's text in place. A reader may find it empty meanwhile."""
    places.write_private(path, text, os.O_TRUNC)


def replace_atomically(path: str, text: str, temporary: str) -> None:
    """Replaces a marker's text so that a reader finds the old or the new. A kill may leave `temporary` behind."""
    replace(temporary, text)
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    os.replace(temporary, path)


def remove(path: str) -> bool:
    """Removes a marker if it can. Returns whether this call did, so that of two processes only one acts on it."""
    try:
        os.remove(path)
    except OSError:
        return False
    return True


def _end_of(path: str, size: int) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            length = file.seek(0, os.SEEK_END)
            file.seek(max(0, length - size))
            return file.read(size).decode("utf-8", "replace")
    except OSError:
        return ""
