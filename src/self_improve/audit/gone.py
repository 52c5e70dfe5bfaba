"""A thing that a line names and that is gone, and the edit that follows from that."""

from __future__ import annotations

import re
from dataclasses import dataclass

from self_improve.audit.instruction_files import FileLine
from self_improve.text.instructions import lines, mentions, rules


@dataclass(frozen=True)
class Gone:
    name: str
    """As the line has it."""
    why: str
    successor: str = ""
    """What takes the name's place in the line, if that is plain."""
    subject: str = ""
    """The command that the name is a part of, if it is one."""
    is_deleted: bool = False
    """A commit has deleted it, and has put nothing in its place."""


def mended(at: FileLine, gone: list[Gone]) -> str | None:
    """A line goes only if it does nothing but describe a file that was deleted."""
    line = at.line
    if all(one.successor for one in gone):
        text = line.text
        for one in gone:
            text = replaced(text, one.name, one.successor, one.subject)
        return text if text != line.text else None
    has_more = line.paragraph != line.words or any(other.line.lead_in == line.paragraph for other in at.file.lines)
    is_plain = len(mentions.SPAN.findall(line.words)) <= 1 and len(lines.sentences(line.words)) == 1
    if has_more or not is_plain or line.is_code or rules.may_be_a_rule(line):
        return None
    return "" if gone[0].is_deleted and mentions.is_the_subject(line, gone[0].name) else None


def replaced(text: str, old: str, new: str, within: str = "") -> str:
    """A text with one whole name in place of another. With `within`, only in that part of it."""
    pattern = rf"(?<![\w/:.-]){re.escape(old)}(?![\w/-]|[.:][A-Za-z])"
    part = within or text
    return text.replace(part, re.sub(pattern, lambda _: new, part))
