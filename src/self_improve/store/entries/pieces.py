"""Cuts a file at its entries' headings without parsing it, to find the few places where it has changed."""

from __future__ import annotations

import re
from hashlib import blake2b

from self_improve.store.entries import markdown
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.markdown import Document

_BEFORE_A_HEADING = re.compile(r"\n(?=#{1,4} \[?(?:LRN|ERR|FEAT)-\d)")


def cut(text: str) -> list[tuple[int, int, str]]:
    """Where each piece starts and ends, and a name that depends on all its text."""
    starts = [0, *(it.end() for it in _BEFORE_A_HEADING.finditer(text))]
    return [
        (start, end, blake2b(text[start:end].encode("utf-8", "surrogatepass"), digest_size=8).hexdigest())
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
    ]


def whole_entries(document: Document) -> dict[int, str]:
    """By their starts, the names of the pieces that are one entry, and would be read the same wherever they stood."""
    starts = [entry.start for entry in document.entries]
    ends = dict(zip(starts, [*starts[1:], len(document.text)], strict=False))
    found = {start: name for start, end, name in cut(document.text) if ends.get(start) == end}
    return {} if _has_an_open_block(document) else found


def entries_between(document: Document, start: int, end: int) -> list[Entry] | None:
    """Of some pieces that lie between whole entries. None if their text bears on how those are read."""
    part = markdown.parse(document.text[start:end], document.file)
    if _has_an_open_block(part) or (start and not (part.entries and part.entries[0].start == 0)):
        return None
    lines_before = document.text.count("\n", 0, start)
    for entry in part.entries:
        entry.start, entry.line = entry.start + start, entry.line + lines_before
    return part.entries


def _has_an_open_block(document: Document) -> bool:
    return any(cause == markdown.NEVER_CLOSED for _, _, cause in document.flaws)
