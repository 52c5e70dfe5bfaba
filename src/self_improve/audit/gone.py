"""A thing that a line names and that is gone, and the edit that follows from that."""

from __future__ import annotations

import re
from dataclasses import dataclass

from self_improve.audit.instruction_files import FileLine
from self_improve.text.instructions import mentions


@dataclass(frozen=True)
class Gone:
    name: str
    """As the line has it."""
    why: str
    successor: str = ""
    """What takes the name's place in the line, if that is plain."""
    subject: str = ""
    """The command that the name is a part of, if it is one."""


def mended(at: FileLine, gone: list[Gone]) -> str | None:
    """A line goes only if it does nothing but describe what is gone."""
    line = at.line
    if all(one.successor for one in gone):
        text = line.text
        for one in gone:
            text = replaced(text, one.name, one.successor, one.subject)
        return text if text != line.text else None
    has_more = line.paragraph != line.words or any(other.line.lead_in == line.paragraph for other in at.file.lines)
    is_alone = not line.is_code and len(mentions.SPAN.findall(line.words)) <= 1
    return "" if is_alone and not has_more and mentions.is_the_subject(line, gone[0].subject or gone[0].name) else None


def replaced(text: str, old: str, new: str, within: str = "") -> str:
    """A text with one whole name in place of another. With `within`, only in that part of it."""
    pattern = rf"(?<![\w/:.-]){re.escape(old)}(?![\w/-]|[.:][A-Za-z])"
    part = within or text
    return text.replace(part, re.sub(pattern, lambda _: new, part))
