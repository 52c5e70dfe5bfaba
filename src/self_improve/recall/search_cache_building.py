"""Builds the cache that `recall` searches."""

from __future__ import annotations

import os
from contextlib import nullcontext
from datetime import date
from itertools import accumulate
from pathlib import Path
from typing import Any

from self_improve.recall import catalog, search, serving, views
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.state import index_writing
from self_improve.store.state.index import Index
from self_improve.text.redaction.redact import redact

_WORTH_KEEPING = 20_000
"""Bytes of entries."""
_READ_AFRESH = dict.fromkeys(("status", "summary", "fix", "scope", "source"))


def build(
    path: str, head: dict[str, Any], workspaces: list[Workspace], project: Project, today: date
) -> tuple[Index, dict[Path, str]]:
    """With the texts that it was built from."""
    paths = [place.file(kind) for place in workspaces for kind in FILES]
    is_kept = sum(os.path.getsize(file) for file in paths if os.path.isfile(file)) > _WORTH_KEEPING
    with index_writing.replacing(path, must_report=False) if is_kept else nullcontext(dict[str, Any]()) as values:
        found = catalog.load(workspaces, today)
        overruled = serving.settled(catalog.servable(found.known, project)).overruled
        numbers = {document.file: number for number, document in enumerate(found.documents)}
        real = [known for known in found.known if known.entry.status != "example"]
        real.sort(key=lambda known: known.entry.id.partition("-")[2], reverse=True)
        for number, known in enumerate(real):
            entry, winner = known.entry, overruled.get(known)
            facts = [known.applies_in(project), known.is_withheld, winner and winner.entry.id]
            values[str(number)] = [
                numbers[entry.file],
                entry.start,
                entry.end,
                views.record(known) | _READ_AFRESH,
                *facts,
            ]
        values |= head | {"rows": [_row(it, project) for it in real], "loose": list(map(_loose, found.documents))}
    return Index(path, values), {document.file: document.text for document in found.documents}


def _row(known: KnownEntry, project: Project) -> list[str]:
    """A secret that somebody typed into an entry is not copied. That entry is read at each search."""
    entry = known.entry
    return [_why_excluded(known, project), *(search.texts(entry) if redact(entry.text) == entry.text else ())]


def _why_excluded(known: KnownEntry, project: Project) -> str:
    if known.entry.status in search.REASONS:
        return known.entry.status
    if known.entry.is_expired(known.today):
        return "expired"
    if known.is_muted:
        return "muted"
    return "" if known.applies_in(project) else "other-project"


def _loose(document: Document) -> tuple[list[int], list[int], list[int]]:
    """The numbers, starts and ends of the lines that belong to no entry."""
    starts = [0, *accumulate(len(line) + 1 for line in document.text.split("\n"))]
    numbers = [number for number, text in search.loose_lines(document, [""]) if text]
    return numbers, [starts[number - 1] for number in numbers], [starts[number] - 1 for number in numbers]
