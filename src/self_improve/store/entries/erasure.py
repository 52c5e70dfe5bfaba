"""Takes a text out of Markdown, and out of a log that is being appended to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from self_improve.store.entries import edits, markdown
from self_improve.store.entries.entry import Entry
from self_improve.text.stored_forms import Phrases

_ITEM = re.compile(r"[ \t]*(?:[-*+] |\d+[.)] |\|)")


def is_about(entry: Entry, phrases: Phrases) -> bool:
    return any(map(phrases.are_in, (entry.id, entry.title, entry.summary, entry.fix, f"{entry.summary} {entry.fix}")))


def erased(text: str, phrases: Phrases, is_gone: Callable[[Entry], bool]) -> str:
    """An entry that is about the text goes whole, and so does a list item. Elsewhere a gap is left in its place."""
    entries = markdown.parse(text, Path()).entries
    text = edits.replace(text, [(entry, "") for entry in entries if is_gone(entry) or is_about(entry, phrases)])
    if not phrases.are_in(text):
        return text
    pieces, at = [], 0
    for entry in markdown.parse(text, Path()).entries:
        pieces += [_without_items(text[at : entry.start], phrases), entry.text]
        at = entry.end
    return phrases.blanked("".join([*pieces, _without_items(text[at:], phrases)]))


def _without_items(text: str, phrases: Phrases) -> str:
    lines = text.splitlines(keepends=True)
    return "".join(line for line in lines if not (_ITEM.match(line) and phrases.are_in(line)))


def lines_of_log(file: Path, is_gone: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Where each such line starts, and its length without the newline."""
    at = 0
    with file.open("rb") as log:
        for line in log:
            if line.strip() and is_gone(line.decode("utf-8", "replace")):
                yield at, len(line.rstrip(b"\n"))
            at += len(line)


def blank_lines(file: Path, is_gone: Callable[[str], bool], until: float = float("inf")) -> None:
    """Spaces are written over them, so that the ledger's offsets hold, and what a hook appends meanwhile is kept."""
    spans = [span for span in lines_of_log(file, is_gone) if span[0] < until]
    with file.open("r+b") as log:
        for at, length in spans:
            log.seek(at)
            log.write(b" " * length)
