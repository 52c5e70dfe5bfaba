"""Builds the cache that `recall` searches."""

from __future__ import annotations

import os
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import Any

from self_improve.recall import catalog, search, serving, views
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries import pieces
from self_improve.store.entries.entry import as_date
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger.verdicts import About
from self_improve.store.state import index_writing
from self_improve.store.state.index import Index
from self_improve.text.redaction.redact import redact

_WORTH_KEEPING = 20_000
"""Bytes of entries."""
_READ_AFRESH = dict.fromkeys(("status", "summary", "fix", "scope", "source"))


def build(
    path: str, head: dict[str, Any], workspaces: list[Workspace], project: Project, today: date
) -> tuple[Index, list[Document]]:
    """With the documents that it was built from."""
    paths = [place.file(kind) for place in workspaces for kind in FILES]
    is_kept = sum(os.path.getsize(file) for file in paths if os.path.isfile(file)) > _WORTH_KEEPING
    with index_writing.replacing(path, must_report=False) if is_kept else nullcontext(dict[str, Any]()) as values:
        found = catalog.load(workspaces, today)
        overruled = serving.settled(catalog.servable(found.known, project)).overruled
        real = [known for known in found.known if known.entry.status != "example"]
        real.sort(key=lambda known: search.place_of(known.entry.id), reverse=True)
        for number, known in enumerate(real):
            winner = overruled.get(known)
            facts = [known.applies_in(project), known.is_withheld, winner and winner.entry.id]
            values[str(number)] = [views.record(known) | _READ_AFRESH, *facts]
        values |= head | {
            "rows": [row_of(it, project) for it in real],
            "spans": [(paths.index(it.entry.file), it.entry.start, it.entry.end) for it in real],
        }
        values |= _for_amending(found.documents, real) if found.is_large and real else {"footing": None}
    return Index(path, values), found.documents


def _for_amending(documents: list[Document], real: list[KnownEntry]) -> dict[str, Any]:
    names = {it.file: pieces.whole_entries(it) for it in documents}
    kept: dict[Path, dict[str, Any]] = {file: {} for file in names}
    for number, known in enumerate(real):
        entry = known.entry
        if name := names[entry.file].get(entry.start):
            expires = None if entry.is_expired(known.today) else as_date(entry.get("expires"))
            kept[entry.file][name] = [number, entry.id, len(entry.text), str(expires or "")]
    return {"pieces": [kept[it.file] for it in documents], "mutes": sorted(About.MUTE.accepted_in(real[0].verdicts))}


def row_of(known: KnownEntry, project: Project) -> list[str]:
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
