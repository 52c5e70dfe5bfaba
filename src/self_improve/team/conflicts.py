"""git's conflict markers: writing them, and taking a file that has them apart into its versions."""

from __future__ import annotations

import re
from dataclasses import dataclass

from self_improve.store.entries import markdown

_LINE = r"[^\n]*\n"
_HUNK = re.compile(
    rf"^(?P<start><{{7}} [^\r\n]*)\r?\n"
    # Without this look at whether the hunk ends, each pair of markers in an open one would be tried.
    rf"(?=(?:(?!<{{7}} |={{7}} *\r?\n){_LINE})*={{7}} *\r?\n(?:(?!<{{7}} ){_LINE})*?>{{7}} )"
    rf"(?P<ours>(?:(?!<{{7}} ){_LINE})*?)"
    rf"(?:\|{{7}}(?: [^\n]*)?\r?\n(?P<base>(?:(?!<{{7}} ){_LINE})*?))?"
    rf"={{7}} *\r?\n(?P<theirs>(?:(?!<{{7}} ){_LINE})*?)(?P<end>>{{7}} [^\r\n]*)(?:\r?\n|\Z)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Markers:
    start: str = "<<<<<<< ours"
    end: str = ">>>>>>> theirs"

    def around(self, ours: str, theirs: str, newline: str) -> str:
        """Without a line break at its end."""
        sides = (side.rstrip("\r\n") for side in (self.start, ours, "=======", theirs, self.end))
        return newline.join(filter(None, sides))


@dataclass
class Sides:
    base: str | None
    """Known only with git's `diff3` style of markers."""
    ours: str
    theirs: str
    markers: Markers


def starts(text: str) -> list[int]:
    """Where conflicts open. An entry that only quotes one, in a fenced block, has none."""
    if "<<<<<<< " not in text:
        return []
    return [line.start for line in markdown.lines_of(text) if line.text.startswith("<<<<<<< ") and not line.quoted]


def sides(text: str) -> Sides | None:
    """None unless there are conflicts, and every one is whole and has one divider."""
    opened, hunks = set(starts(text)), list(_HUNK.finditer(text))
    if not opened or opened - {hunk.start() for hunk in hunks}:
        return None
    # git also cuts through fenced blocks. There its markers have the same labels as outside.
    labels = [hunk.group("start", "end") for hunk in hunks if hunk.start() in opened]
    real = [hunk for hunk in hunks if hunk.group("start", "end") in labels]
    if any("=======" in map(str.rstrip, hunk["theirs"].splitlines()) for hunk in real):
        return None  # An underlined heading, or the divider?

    def version(side: str) -> str:
        whole = _HUNK.sub(lambda hunk: hunk[side] if hunk.group("start", "end") in labels else hunk[0], text)
        return whole.removeprefix("\ufeff")  # In a conflict on the first line, git puts its marker before the file's.

    base = version("base") if all(hunk["base"] is not None for hunk in real) else None
    return Sides(base, version("ours"), version("theirs"), Markers(*labels[0]))
