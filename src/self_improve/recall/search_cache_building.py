"""Builds the cache that `recall` searches."""

from __future__ import annotations

import os
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from self_improve.recall import catalog, precedence, search, serving, views
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.precedence import Settled
from self_improve.recall.search import Row
from self_improve.store.entries import pieces
from self_improve.store.entries.entry import as_date
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger.verdicts import About
from self_improve.store.state import index_writing
from self_improve.store.state.index import Index
from self_improve.text.language.stance import stance
from self_improve.text.redaction.redact import redact

_WORTH_KEEPING = 20_000
"""Bytes of entries."""
_READ_AFRESH = dict.fromkeys(("status", "summary", "fix", "check", "scope", "source"))


class Piece(NamedTuple):
    """What a later search needs of an entry whose text has not changed."""

    number: int
    entry_id: str
    length: int
    expires: str
    topic: str
    overruled_by: str | None


def build(
    path: str, head: dict[str, Any], workspaces: list[Workspace], project: Project, today: date
) -> tuple[Index, list[Document]]:
    """With the documents that it was built from."""
    paths = [place.file(kind) for place in workspaces for kind in FILES]
    is_kept = sum(os.path.getsize(file) for file in paths if os.path.isfile(file)) > _WORTH_KEEPING
    with index_writing.replacing(path, must_report=False) if is_kept else nullcontext(dict[str, Any]()) as values:
        found = catalog.load(workspaces, today)
        settled = serving.settled(catalog.servable(found.known, project))
        real = [known for known in found.known if known.entry.status != "example"]
        real.sort(key=lambda known: search.place_of(known.entry.id), reverse=True)
        for number, known in enumerate(real):
            winner = settled.overruled.get(known)
            facts = [known.applies_in(project), known.is_withheld, winner and winner.entry.id]
            values[str(number)] = [views.record(known) | _READ_AFRESH, *facts]
        rows = [row_of(it, project) for it in real]
        spans = [(paths.index(it.entry.file), it.entry.start, it.entry.end) for it in real]
        values |= head | {"rows": rows, "spans": spans}
        values |= _for_amending(found.documents, real, rows, settled) if found.is_large and real else {"footing": None}
    return Index(path, values), found.documents


def _for_amending(
    documents: list[Document], real: list[KnownEntry], rows: list[Row], settled: Settled
) -> dict[str, Any]:
    names = {it.file: pieces.whole_entries(it) for it in documents}
    kept: dict[Path, dict[str, Piece]] = {file: {} for file in names}
    for number, (known, row) in enumerate(zip(real, rows, strict=True)):
        entry, winner = known.entry, settled.overruled.get(known)
        if (name := names[entry.file].get(entry.start)) and len(row) > 1:
            expires = None if entry.is_expired(known.today) else as_date(entry.get("expires"))
            topic = " ".join(stance(precedence.words(entry)).topic)
            facts = str(expires or ""), topic, winner.entry.id if winner else None
            kept[entry.file][name] = Piece(number, entry.id, len(entry.text), *facts)
    disputed = settled.without_a_say | set(settled.overruled.values())
    return {
        "pieces": [kept[it.file] for it in documents],
        "disputed": [number for number, known in enumerate(real) if known in disputed],
        "mutes": sorted(About.MUTE.accepted_in(real[0].verdicts)),
    }


def row_of(known: KnownEntry, project: Project) -> Row:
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
