"""Reads free-form Markdown notes as items: bullets, table rows, paragraphs and groups of `Label: value` lines."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

# What agents call the parts of a note, and the one name that each has here.
_LABELS = {
    **dict.fromkeys(("lesson", "lesson learned", "learning", "takeaway", "教训"), "lesson"),
    **dict.fromkeys(("correction", "correct", "correct answer", "correct approach", "right", "纠正"), "advice"),
    **dict.fromkeys(("preference", "rule", "pattern", "fix", "should be", "do instead", "偏好", "规则"), "advice"),
    **dict.fromkeys(("context", "when", "背景", "场景"), "context"),
    **dict.fromkeys(("reflection", "mistake", "wrong", "what i got wrong", "what happened", "反思"), "mistake"),
    **dict.fromkeys(("confirmed", "status"), "confirmed"),
    **dict.fromkeys(("date", "日期"), "date"),
    **dict.fromkeys(("project", "namespace", "scope"), "project"),
    **{name: name for name in ("type", "count", "source", "action", "why", "reason", "used", "last updated", "time")},
}
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+(?!\s)(.*[^\s#])?[\s#]*)?$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])(?:\s+(?:\[[ xX]\]\s+)?|$)")
_LABEL = re.compile(r"\*{0,2}([^:：*]{1,20}?)\*{0,2} ?[:：]\*{0,2}\s*(.*)")
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*(?:none|empty|n/a|tbd|todo|暂无.*|无|nothing(?: \w+){0,2} yet.*|(?:none|no(?: \w+){1,3}) yet.*"
    r"|no (?:entries|patterns|preferences|corrections)(?: \w+)?|(?:example|e\.g\.|format)[:,].*|.* (?:go|goes) here"
    r"|.*will (?:be \w+|appear) here.*|)[\W_]*|\[[^\]]*\]\.?|<[^>]*>|\{[^}]*\}|\([^)]*\)|.*\bX (?:→|->) Y.*"
    r"|\W*(?:YYYY-MM-DD|HH:MM).*"
)


@dataclass
class Item:
    line: int
    headings: tuple[str, ...]
    """Those above it, without the file's title."""
    text: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    is_prose: bool = False
    indent: int = 0


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text[:500]))


def items(text: str) -> list[Item]:
    text = re.sub(r"<!--[\s\S]*?(?:-->|\Z)|\A---\n(?:\w+:.*\n)+---", lambda gone: "\n" * gone[0].count("\n"), text)
    reader, lines = _Reader(), text.expandtabs(4).split("\n")
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        reader.take(number, line.rstrip(), following.strip())
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found: list[Item] = []
        self._headings: dict[int, str] = {}
        self._open: Item | None = None
        self._label = ""
        self._columns: list[str] = []
        self._is_fenced = self._after_gap = False

    def take(self, number: int, line: str, following: str) -> None:
        bare, indent = line.strip(), len(line) - len(line.lstrip())
        heading = None if self._is_fenced else _HEADING.match(line)
        if bare.startswith(("```", "~~~")) and bare.count("```") < 2:
            self._is_fenced = not self._is_fenced
        elif heading:
            level = len(heading[1])
            self._headings = {at: name for at, name in self._headings.items() if at < level} | {level: heading[2] or ""}
            self._open = None
        elif re.fullmatch(r"[-=*_|: ]{3,}", bare):
            self._open = None
        elif bare.startswith("|") and not self._is_fenced:
            self._row(number, [cell.strip() for cell in re.split(r"(?<!\\)\|", bare.strip("|"))], following)
        elif bare:
            self._words(number, bare, indent)
        self._after_gap = not bare

    def _start(self, number: int, text: str = "", indent: int = 0) -> Item:
        headings = tuple(name for level, name in self._headings.items() if level > 1)
        self._open, self._label = Item(number, headings, text, indent=indent), ""
        self.found.append(self._open)
        return self._open

    def _row(self, number: int, cells: list[str], following: str) -> None:
        if re.fullmatch(r"[|: ]*-[-|: ]*", following):
            self._columns = [_LABELS.get(cell.strip("* ").lower(), "") for cell in cells]
            return
        pairs = list(zip([*self._columns, *[""] * len(cells)], cells, strict=False))
        item = self._start(number, ": ".join(cell for name, cell in pairs if cell and not name and not cell.isdigit()))
        item.fields, self._open = {name: cell for name, cell in pairs if name}, None

    def _words(self, number: int, bare: str, indent: int) -> None:
        bullet, item = _BULLET.match(bare), self._open
        bare = bare[bullet.end() :] if bullet else bare
        labelled = _LABEL.fullmatch(bare)
        name = _LABELS.get(labelled[1].strip().lower(), "") if labelled else ""
        if labelled and name:
            # `- Rule: …` beside a plain bullet is a note of its own, and so is a label after a paragraph.
            is_apart = item and item.text and indent <= item.indent and (bullet or item.is_prose or self._after_gap)
            if not item or is_apart or name in item.fields:
                item = self._start(number, indent=indent)
            item.fields[name], self._label = labelled[2], name
        elif item and (self._is_fenced or indent > item.indent or not (bullet or self._after_gap or item.fields)):
            if self._label:
                item.fields[self._label] += f" {bare}"
            else:
                item.text += f"; {bare}" if bullet and not item.text.endswith((":", ".")) else f" {bare}"
        else:
            self._start(number, f"> {bare}" if self._is_fenced else bare, indent).is_prose = not bullet
