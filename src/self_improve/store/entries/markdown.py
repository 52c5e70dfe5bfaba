"""Finds the entries in a file, and where each of their values lies, so that an edit can leave the rest alone."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from self_improve.store.disk import files
from self_improve.store.entries.entry import FIELDS, SECTIONS, Entry, Part
from self_improve.text.excerpt import clean

_ID = r"(?:LRN|ERR|FEAT)-\d[\d-]{3,12}(?:[A-Za-z0-9_-]*[A-Za-z0-9])?"
_ENTRY = re.compile(rf" {{0,3}}(#{{1,4}})[ \t]*(?:\*\*)?(\[)?({_ID})\]?(?:\*\*)?(.*)")
_ALMOST_ENTRY = re.compile(r"\s*(?:#+\s*)?\[(?:LRN|ERR|FEAT)-[^\]]*\]|\s*#+\s*(?:LRN|ERR|FEAT)-", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"YYYY|XXX|NNN")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})(.*)")
_BOLD_FIELD = re.compile(r"\s*(?:[-*] +)?\*\*([^*:：]{1,40})(?:\*\* ?[:：]|[:：]\*\*)[ \t]*")
_PLAIN_FIELD = re.compile(r"(?:[-*] +([A-Za-z][A-Za-z /-]{1,24}|状态)|(Status))[:：][ \t]*")
_RULE = re.compile(r"-{3,}\s*$")
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}$")
NEVER_CLOSED = "this fenced block or comment is never closed; close it"
DATED_HEADING = re.compile(r"(?m)^#{2,3} +[\[*]*\d{4}[-/.年]\d\d?[-/.月]\d(?!.*\b(?:LRN|ERR|FEAT)-)")


@dataclass(slots=True)
class Line:
    number: int
    start: int
    text: str
    quoted: bool = False
    """Inside a fenced block or a comment."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass
class Document:
    file: Path
    entries: list[Entry] = field(default_factory=list)
    text: str = ""
    flaws: list[tuple[str, int, str]] = field(default_factory=list)
    """Severity, line and cause of what may hide or garble an entry."""


def load(file: Path) -> Document:
    """To read, not to change. The global files are read again for each project of a drain."""
    return _parsed(files.read(file), file)


@lru_cache(maxsize=9)
def _parsed(text: str, file: Path) -> Document:
    return parse(text, file)


def parse(text: str, file: Path) -> Document:
    document = Document(file, text=text)
    lines = _lines(text)
    if _mark_quoted(lines):
        for number in _mark_quoted(lines, forgiving=True):
            document.flaws.append(("WARN", number, NEVER_CLOSED))
    starts = []
    for at, line in enumerate(lines):
        if line.quoted or not (line.text.startswith("<") or _may_name_entry(line.text)):
            continue
        if _entry_heading(line.text):
            starts.append(at)
        elif line.text.startswith("<<<<<<< "):
            document.flaws.append(
                ("ERROR", line.number, "merge conflict marker; finish the merge, or try `lint --fix`")
            )
        elif _ALMOST_ENTRY.match(clean(line.text)) and not _PLACEHOLDER.search(line.text):
            document.flaws.append(("WARN", line.number, "not read as an entry; write `## [ERR-20260115-001] title`"))
    document.flaws += _stray_notes(lines, file)
    if "\0" in text:
        document.flaws.append(("WARN", text.count("\n", 0, text.index("\0")) + 1, "NUL bytes; save it as UTF-8"))
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        document.entries.append(_entry(lines[start:end], text, file))
    return document


def _stray_notes(lines: list[Line], file: Path) -> list[tuple[str, int, str]]:
    dated = [
        line for line in lines if line.text.startswith("##") and not line.quoted and DATED_HEADING.match(line.text)
    ]
    # One level down, it is a part of the entry above it.
    first_entry = next((line.number for line in lines if _entry_heading(line.text)), len(lines)) if dated else 0
    dated = [line for line in dated if line.text.startswith("## ") or line.number < first_entry]
    # And one with only entries below it groups them.
    following = (next((line.text for line in lines[at.number : at.number + 9] if line.text), "#") for at in dated)
    dated = [line for line, text in zip(dated, following, strict=True) if text != "#" and not _entry_heading(text)]
    what = f"{len(dated)} dated heading(s) with no id, so not served"
    return [
        ("WARN", line.number, f"{what}; `self-improve-hook import {file}` makes entries of them") for line in dated[:1]
    ]


def _may_name_entry(line: str) -> bool:
    """Spares most lines the patterns. Only an unprintable character could hide an id from this."""
    return not line.isprintable() or ("-" in line and ("#" in line or "[" in line))


def lines_of(text: str) -> list[Line]:
    """With `quoted` set as `parse` sees it."""
    lines = _lines(text)
    if _mark_quoted(lines):
        _mark_quoted(lines, forgiving=True)
    return lines


def _lines(text: str) -> list[Line]:
    lines, start = [], 0
    for number, raw in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        # The marks of files that were joined, and spaces from the web and from CJK input.
        bare = raw.lstrip("\ufeff").replace("\xa0", " ").replace("\u3000", " ")
        lines.append(Line(number, start + len(raw) - len(bare), bare.rstrip()))
        start += len(raw) + 1
    return lines


def _entry_heading(line: str) -> re.Match[str] | None:
    match = _ENTRY.match(line)
    return match if match and not _PLACEHOLDER.search(match[3]) else None


def _mark_quoted(lines: list[Line], forgiving: bool = False) -> list[int]:
    """Returns the lines of blocks left open. When forgiving, an entry's heading ends one, so that none is lost."""
    unclosed, closer, opened = [], "", 0
    for line in lines:
        if closer and forgiving and _entry_heading(line.text):
            unclosed.append(opened)
            closer = ""
        line.quoted = bool(closer)
        if not closer and "```" not in line.text and "~~~" not in line.text and "<!--" not in line.text:
            continue
        fence = _FENCE.match(line.text)
        if closer == "-->":
            closer = "" if "-->" in line.text else closer
        elif closer:
            closer = "" if fence and fence[1].startswith(closer) and not fence[2] else closer
        elif fence or (line.text.lstrip().startswith("<!--") and "-->" not in line.text):
            closer, opened, line.quoted = fence[1] if fence else "-->", line.number, True
    return [*unclosed, opened] if closer else unclosed


def _entry(lines: list[Line], text: str, file: Path) -> Entry:
    heading = _entry_heading(lines[0].text)
    assert heading
    level, title = len(heading[1]), heading[4].strip(" \t—–-:：")
    dialect = FIELDS if level == 3 and not heading[2] and not title else SECTIONS
    body = _body(lines[1:], level, dialect)
    start = lines[0].start
    entry = Entry(heading[3], title, dialect, file, lines[0].number, start, text[start : [lines[0], *body][-1].end])
    sections = _sections(body, text)
    for part in [*(part for part in sections if part.name != "status"), *_fields(body, text, dialect), *sections]:
        entry.parts.setdefault(part.name, part)
    return entry


def _body(lines: list[Line], level: int, dialect: str) -> list[Line]:
    body = []
    for line in lines:
        if not line.quoted:
            heading = _HEADING.match(line.text)
            if dialect == FIELDS and (line.text.startswith("#") or _RULE.match(line.text)):
                break
            if heading and len(heading[1]) <= min(level, 2):
                break
        body.append(line)
    while body and _is_filler(body[-1]):
        body.pop()
    return body


def _is_filler(line: Line) -> bool:
    return not line.text or (not line.quoted and bool(_RULE.match(line.text) or _CONFLICT.match(line.text)))


def _fields(body: list[Line], text: str, dialect: str) -> list[Part]:
    spans: list[tuple[str, int, int]] = []
    is_open = False
    for line in body:
        bold = None if line.quoted else _BOLD_FIELD.match(line.text)
        match = bold or (None if line.quoted or dialect == FIELDS else _PLAIN_FIELD.match(line.text))
        if match:
            spans.append(((match[1] or match[2]).strip().lower(), line.start + match.end(), line.end))
            is_open = dialect == FIELDS or (bool(bold) and match.end() == len(line.text))
        elif not line.quoted and (_HEADING.match(line.text) or _CONFLICT.match(line.text)):
            is_open = False
        elif is_open and not _is_filler(line):
            spans[-1] = (*spans[-1][:2], line.end)
    return [Part(name, " ".join(text[start:end].split()), start, end) for name, start, end in spans]


def _sections(body: list[Line], text: str) -> list[Part]:
    groups: list[tuple[str, Line, list[Line]]] = []
    for line in body:
        heading = None if line.quoted else _HEADING.match(line.text)
        if heading:
            groups.append((heading[2].strip(" :：*").lower(), line, []))
        elif groups and not _is_filler(line):
            groups[-1][2].append(line)
    spans = [(name, *((lines[0].start, lines[-1].end) if lines else (head.end,) * 2)) for name, head, lines in groups]
    return [Part(name, text[start:end], start, end, is_section=True) for name, start, end in spans]
