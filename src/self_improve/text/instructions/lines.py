"""Reads an instruction file into lines, each with the paragraph, the lead-in and the heading that it belongs to."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from self_improve.text.markdown import front_matter, outline

IGNORE = "<!-- self-improve ignore -->"
"""At the end of a line, or on a line of its own above a paragraph or a code block, it keeps that out of the audit."""
BULLET = re.compile(r"\s*(?:> ?)*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_COMMENT = re.compile(r"<!--[\s\S]*?(?:-->|\Z)")
_BEGINS_A_RULE = re.compile(r"\**(?:Never|NEVER|Always|ALWAYS|Do not|Do NOT|DO NOT|Don't) ")
_AN_EXCEPTION = re.compile(r"(?i)\W*(?:exceptions?|except|unless|but)\b")
_SHELLS = ("", "bash", "sh", "zsh", "shell", "console", "powershell", "pwsh", "fish", "cmd")
_LONGEST = 2000


@dataclass
class Line:
    number: int
    text: str
    """As it stands in the file."""
    words: str
    """Without its bullet and its HTML comments."""
    paragraph: str = ""
    """The words of all lines of its paragraph or list item."""
    is_first: bool = True
    """It begins its paragraph, or its block of code."""
    is_code: bool = False
    """It is in a block of shell code. Other code is left out."""
    heading: str = ""
    lead_in: str = ""
    """The paragraph or the item that its list or its code block follows."""
    remark: str = ""
    """In code, the comment above it."""
    has_an_exception: bool = False
    """An item below it names one."""
    follows_a_cd: bool = False
    """In code, an earlier line of its block changes the folder."""
    block: list[Line] = field(default_factory=list, repr=False, compare=False)
    """In code, all lines of its block."""

    @property
    def whole(self) -> str:
        """Its paragraph, or all of its block of code."""
        return "; ".join(line.words for line in self.block)[:_LONGEST] or self.paragraph


def read(text: str) -> list[Line]:
    """The lines that have words, without the front matter, the headings and what the writer has us ignore."""
    head, reader = front_matter.lines_of(text), _Reader()
    for line in outline.read(text)[len(head) + 2 if head else 0 :]:
        reader.take(line)
    return reader.lines


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._heading = self._remark = ""
        self._open: list[Line] = []
        """The lines of the paragraph that has not ended yet."""
        self._above: list[tuple[int, Line]] = []
        """The paragraph and the items that a deeper item would belong to, each with its indent."""
        self._language: str | None = None
        self._is_in_a_comment = self._is_ignoring = False
        self._block: list[Line] = []

    def take(self, line: outline.Line) -> None:
        if line.is_fence and not self._is_in_a_comment:
            self._fence(line)
        elif line.is_fenced and not self._is_in_a_comment:
            self._code(line)
        elif line.level and not self._is_in_a_comment:
            self._heading, self._open, self._above, self._is_ignoring = line.heading, [], [], False
        else:
            self._prose(line)

    def _fence(self, line: outline.Line) -> None:
        self._open, self._remark, self._block = [], "", []
        if self._language is None:
            self._language = "".join(re.findall(r"\w+", line.text.lower())[:1])
        else:
            self._language, self._is_ignoring = None, False

    def _code(self, line: outline.Line) -> None:
        words = line.text.strip()[:_LONGEST]
        if words.startswith("#"):
            self._remark = f"{self._remark} {words.lstrip('# ')}".strip()[:_LONGEST]
        elif not words:
            self._remark = ""
        elif self._language in _SHELLS and not self._is_ignoring:
            lead_in = self._above[-1][1].paragraph if self._above else ""
            words = words.removeprefix("$ ")
            new = Line(line.number, line.text, words, words, is_code=True, heading=self._heading, lead_in=lead_in)
            new.remark, new.follows_a_cd = self._remark, any(other.words.startswith("cd ") for other in self._block)
            new.block, new.is_first = self._block, not self._block
            self._block.append(new)
            self.lines.append(new)

    def _prose(self, line: outline.Line) -> None:
        visible = self._without_comments(line.text[:_LONGEST])
        bullet = BULLET.match(visible)
        words = visible[bullet.end() if bullet else 0 :].strip()
        if not words or bullet or words.startswith("|") or _BEGINS_A_RULE.match(words):
            self._is_ignoring = self._is_ignoring and not self._open
            self._open = []
        if not words:
            self._is_ignoring = self._is_ignoring or IGNORE in line.text
            return
        new = Line(line.number, line.text, words, is_first=not self._open, heading=self._heading)
        self._place(new, len(visible) - len(visible.lstrip()) if bullet or words.startswith("|") else -1)
        if not self._is_ignoring and IGNORE not in line.text:
            self.lines.append(new)

    def _place(self, line: Line, indent: int) -> None:
        """`indent` is -1 for a paragraph, which any list may follow."""
        if line.is_first:
            self._above = [(depth, other) for depth, other in self._above if depth < indent]
            line.lead_in = self._above[-1][1].paragraph if self._above else ""
            if self._above and _AN_EXCEPTION.match(line.words):
                self._above[-1][1].has_an_exception = True
            self._above.append((indent, line))
        else:
            line.lead_in = self._open[0].lead_in
        self._open.append(line)
        paragraph = f"{self._open[0].paragraph} {line.words}".strip()
        for member in self._open if len(paragraph) <= _LONGEST else ():
            member.paragraph = paragraph
        line.paragraph = line.paragraph or line.words

    def _without_comments(self, text: str) -> str:
        if self._is_in_a_comment:
            text = f"<!--{text}"
        self._is_in_a_comment = text.rfind("<!--") > text.rfind("-->") and text.lstrip().startswith("<!--")
        return _COMMENT.sub("", text)


def plain(words: str) -> str:
    """Without Markdown's emphasis and links, and without the signs that people put before a rule."""
    parts = re.split(r"(`[^`]*`)", words)
    parts[::2] = [
        re.sub(r"\*\*|__|(?<![\w/.])\*(?=[A-Za-z])|(?<=[A-Za-z.])\*(?![\w/.])", "", part) for part in parts[::2]
    ]
    text = re.sub(r"\[([^\[\]]+)\]\([^()\s]*\)", r"\1", "".join(parts))
    return re.sub(r"^[^\w`./~@]+", "", text).replace("’", "'").strip()


def sentences(words: str) -> list[str]:
    """A full stop between backticks ends none."""
    ends = (end for end in re.finditer(r"(?<!e\.g)(?<!i\.e)(?<!etc)[.!?]\s+", words))
    cuts = [0, *(end.end() for end in ends if words.count("`", 0, end.start()) % 2 == 0), len(words)]
    return [words[start:stop].strip() for start, stop in zip(cuts, cuts[1:], strict=False) if start < stop]
