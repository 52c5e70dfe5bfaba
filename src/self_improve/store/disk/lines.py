"""An Edit as a change to a file's text, and its undoing. No other line is touched."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.store.disk import files
from self_improve.store.problem import Refused
from self_improve.text.instructions import published
from self_improve.text.newlines import newline_of, with_ends

RULE_SIGN = "<!-- self-improve:"
"""Each rule that we wrote has it, before its entry's id."""


@dataclass
class Edit:
    """One line goes into a file, comes out of it, or takes another's place. Or the published lessons change."""

    file: str = ""
    new: str = ""
    old: str = ""
    section: str = ""
    """The heading under which `new` goes last. With none, it goes at the end."""
    below: str = ""
    """The mark of the line above `old`. It tells equal lines apart, and where to put one back."""
    header: str = ""
    """What a new file starts with."""
    published: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    """The lines that go into the block of published lessons, and those that come out."""
    goes_first: bool = False
    """A new block goes before the file's sections, since a host cuts the file's end off."""

    @property
    def is_of_the_block(self) -> bool:
        return bool(self.published or self.withdrawn)


def marker(entry_id: str) -> str:
    return f"{RULE_SIGN}{entry_id} -->"


def rule_line(text: str, entry_id: str) -> str:
    return f"- {text} {marker(entry_id)}"


def marked(text: str, entry_id: str = "") -> list[str]:
    """The lines of one entry's rule, or of all rules."""
    sign = marker(entry_id) if entry_id else RULE_SIGN
    return [_bare(line) for line in with_ends(text) if sign in line]


def has_line(text: str, line: str) -> bool:
    return line in map(_bare, with_ends(text))


def _bare(line: str) -> str:
    return line.rstrip("\r\n")


def applied(text: str, edit: Edit) -> str:
    if edit.is_of_the_block:
        return published.changed(text, edit.published, edit.withdrawn, edit.goes_first)
    if edit.old:
        return _swapped(text, edit.old, edit.new, edit)
    if has_line(text, edit.new):
        return text
    newline = newline_of(text)
    if not text:
        text = edit.header.replace("\n", newline)
    lines = with_ends(text)
    at, heading = _end_of_section(lines, edit.section), ""
    if at is None:
        blank_line = newline if lines and _bare(lines[-1]) else ""
        at, heading = len(lines), blank_line + edit.section + newline * 2
    before = "".join(lines[:at])
    gap = newline if _bare(before) and not before.endswith(("\n", "\r")) else ""
    return f"{before}{gap}{heading}{edit.new}{newline}{''.join(lines[at:])}"


def is_applied(text: str, edit: Edit) -> bool:
    if edit.is_of_the_block:
        return applied(text, edit) == text
    return has_line(text, edit.new) if edit.new else not has_line(text, edit.old)


def _end_of_section(lines: list[str], section: str) -> int | None:
    if not section:
        return len(lines)
    from self_improve.text.markdown import outline  # Every reader of the ledger imports this module, for `Edit`.

    end, fenced = None, outline.fenced_lines("".join(lines))
    for number, line in enumerate(map(_bare, lines), 1):
        if end is None:
            end = number if number not in fenced and line.strip().lower() == section.lower() else None
        elif number not in fenced and re.match(r"#{1,2} ", line):
            break
        elif line.strip():
            end = number
    return end


def mark_above(text: str, number: int) -> str:
    """For `Edit.below`. Lines count from 1."""
    return _marks(with_ends(text))[number - 1]


def _marks(lines: list[str]) -> list[str]:
    """For each place in a text, its end too, a mark of the last line above it that is not blank."""
    marks = [digest("")[:8]]
    for line in lines:
        marks.append(digest(_bare(line))[:8] if line.strip() else marks[-1])
    return marks


def _swapped(text: str, old: str, new: str, edit: Edit) -> str:
    lines = with_ends(text)
    places, marks = [at for at, line in enumerate(lines) if _bare(line) == old], _marks(lines) if edit.below else []
    if not places:
        raise Refused(f"{edit.file} no longer has the line `{old}`. Nothing changed; edit the file by hand.")
    at = next((at for at in places if marks and marks[at] == edit.below), places[0])
    lines[at] = lines[at].replace(old, new, 1) if new else ""
    return "".join(lines)


def _put_back(text: str, edit: Edit) -> str:
    """A line that was taken out goes below the one that was above it, or else last in its section."""
    lines = with_ends(text)
    marks = _marks(lines)
    if edit.below not in marks[:-1]:
        return applied(text, Edit(new=edit.old, section=edit.section))
    lines.insert(marks.index(edit.below), edit.old + newline_of(text))
    return "".join(lines)


def section_of(text: str, line: str) -> str:
    above = takewhile(lambda other_line: other_line != line, map(_bare, with_ends(text)))
    return next((heading.strip() for heading in reversed(list(above)) if re.match(r"#{1,2} ", heading)), "")


def undone(text: str, edit: Edit) -> str:
    """For a file that was edited since. A line of ours that the user has reworded is theirs, and stays."""
    if edit.is_of_the_block:
        return published.changed(text, edit.withdrawn, edit.published)
    if not edit.new:
        return _put_back(text, edit)
    return _swapped(text, edit.new, edit.old, edit) if has_line(text, edit.new) else text


def diff(edit: Edit, name: str = "") -> str:
    """Against the file as it is now. `name` stands for the file's path."""
    import difflib

    if not edit.file:
        return ""
    old = files.read(Path(edit.file))
    new = applied(old, edit) if not edit.old or has_line(old, edit.old) else old
    before, after = ([_bare(line) for line in with_ends(text)] for text in (old, new))
    return "\n".join(difflib.unified_diff(before, after, name or edit.file, name or edit.file, n=2, lineterm=""))
