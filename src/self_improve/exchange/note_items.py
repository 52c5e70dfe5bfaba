"""Reads free-form Markdown notes as items: bullets, table rows, paragraphs and groups of `Label: value` lines."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from self_improve.text.language import dates
from self_improve.text.markdown import front_matter, outline
from self_improve.text.markdown.outline import Line

# What agents call the parts of a note, and the one name that each has here.
_LABELS = {
    **dict.fromkeys(("lesson", "lesson learned", "learning", "takeaway", "教训"), "lesson"),
    **dict.fromkeys(("correction", "correct", "correct answer", "correct approach", "right", "纠正"), "advice"),
    **dict.fromkeys(("preference", "rule", "pattern", "fix", "should be", "do instead", "偏好", "规则"), "advice"),
    **dict.fromkeys(("context", "when", "背景", "场景"), "context"),
    **dict.fromkeys(("reflection", "mistake", "wrong", "what i got wrong", "what happened", "反思"), "mistake"),
    **dict.fromkeys(("confirmed", "status"), "confirmed"),
    **dict.fromkeys(("date", "learned", "added", "since", "logged", "日期"), "date"),
    **dict.fromkeys(("project", "namespace", "scope"), "project"),
    **{name: name for name in ("type", "count", "source", "action", "why", "reason", "used", "last updated", "time")},
}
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
    is_a_report: bool = False
    """It tells what happened, and draws no lesson."""


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text[:500]))


def items(text: str) -> list[Item]:
    text = re.sub(r"<!--[\s\S]*?(?:-->|\Z)", lambda gone: "\n" * gone[0].count("\n"), text)
    head, lines = front_matter.lines_of(text), outline.read(text.expandtabs(4))
    if head and all(re.match(r"\w+:", line) for line in head):  # And not notes between two rules.
        lines = lines[len(head) + 2 :]
    reader = _Reader()
    for line, following in zip(lines, [*(line.text for line in lines[1:]), ""], strict=False):
        reader.take(line, following.strip())
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found: list[Item] = []
        self._headings: dict[int, str] = {}
        self._open: Item | None = None
        self._label = ""
        self._columns: list[str] = []
        self._after_gap = False

    def take(self, line: Line, following: str) -> None:
        bare = line.text.strip()
        if line.level:
            above = {level: name for level, name in self._headings.items() if level < line.level}
            self._headings, self._open = above | {line.level: line.heading}, None
        elif re.fullmatch(r"[-=*_|: ]{3,}", bare):
            self._open = None
        elif bare.startswith("|") and not line.is_fenced:
            self._row(line.number, [cell.strip() for cell in re.split(r"(?<!\\)\|", bare.strip("|"))], following)
        elif bare and not line.is_fence:
            self._words(line)
        self._after_gap = not bare

    def _start(self, number: int, text: str = "", indent: int = 0) -> Item:
        headings = tuple(name for level, name in self._headings.items() if level > 1)
        self._open, self._label = Item(number, headings, text, indent=indent), ""
        self.found.append(self._open)
        return self._open

    def _row(self, number: int, cells: list[str], following: str) -> None:
        if re.fullmatch(r"[|: ]*-[-|: ]*", following):
            names = (cell.strip("* ").lower() for cell in cells)
            self._columns = ["" if name == "when" else _LABELS.get(name, "") for name in names]
            return
        item, words = self._start(number), []
        for name, cell in zip([*self._columns, *[""] * len(cells)], cells, strict=False):
            if re.fullmatch(dates.PATTERN, cell):
                item.fields.setdefault("date", cell)
            elif name in ("", "advice", "lesson", "action") or (name == "date" and cell.count(" ") > 2):
                words += [cell] if cell.strip("-—") and not cell.isdigit() else []
                item.fields |= {name: ""} if name else {}
            else:
                item.fields[name] = cell
        item.text, self._open = ": ".join(words), None

    def _words(self, line: Line) -> None:
        bare, indent = line.text.strip(), len(line.text) - len(line.text.lstrip())
        bullet, item = _BULLET.match(bare), self._open
        bare = bare[bullet.end() :] if bullet else bare
        labelled = _LABEL.fullmatch(bare)
        name = _LABELS.get(labelled[1].strip().lower(), "") if labelled else ""
        if labelled and name:
            if not item or name in item.fields or self._stands_apart(item, indent, bool(bullet)):
                item = self._start(line.number, indent=indent)
            item.fields[name], self._label = labelled[2], name
        elif item and (line.is_fenced or indent > item.indent or not (bullet or self._after_gap or item.fields)):
            self._go_on(item, bare, bool(bullet))
        else:
            self._start(line.number, f"> {bare}" if line.is_fenced else bare, indent).is_prose = not bullet

    def _stands_apart(self, item: Item, indent: int, is_bullet: bool) -> bool:
        """`- Rule: …` beside a plain bullet is a note of its own, and so is a label after a paragraph."""
        return bool(item.text) and indent <= item.indent and (is_bullet or item.is_prose or self._after_gap)

    def _go_on(self, item: Item, words: str, is_bullet: bool) -> None:
        if self._label:
            item.fields[self._label] += f" {words}"
        else:
            item.text += f"; {words}" if is_bullet and not item.text.endswith((":", ".")) else f" {words}"
