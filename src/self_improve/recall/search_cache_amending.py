"""Lets `recall` use a cache that is out of date: only the entries that have changed, and those it shows, are read.

A conflict with an entry that is neither of those, and that the cache does not know of, shows once it is rebuilt.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import Any

from self_improve.recall import catalog, search, serving, views
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.search import Listing, Row, Searchable, Span
from self_improve.recall.search_cache_building import row_of
from self_improve.store.disk import files
from self_improve.store.entries import pieces
from self_improve.store.entries.identity import name_of
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.verdicts import About
from self_improve.store.state.index import Index

_SMALL = 50_000
"""Characters that have changed."""


def amended(stored: Index, workspaces: list[Workspace], project: Project, today: date) -> Searchable | None:
    """None if all has to be read again."""
    homes = [(place, place.file(kind)) for place in workspaces for kind in FILES]
    documents = [Document(file, text=files.read(file)) for _, file in homes]
    with ledger.reading() as book:
        binder = catalog.Binder(book, today)
    old_rows, old_pieces, mutes = stored.get_all(["rows", "pieces", "mutes"])
    toggled = set(mutes) ^ About.MUTE.accepted_in(binder.verdicts)
    found: list[tuple[str, Row, Span, int | None]] = []
    changed: dict[Span, KnownEntry] = {}
    left = _SMALL
    for at, document in enumerate(documents):
        for start, end, old in _stretches(document, old_pieces[at], str(today), toggled):
            if old:
                number, entry_id, length, _ = old
                found.append((entry_id, old_rows[number], (at, start, start + length), number))
                continue
            left -= end - start
            entries = pieces.entries_between(document, start, end) if left > 0 else None
            if entries is None:
                return None
            for entry in (it for it in entries if it.status != "example"):
                changed[span := (at, entry.start, entry.end)] = known = binder.known(entry, homes[at][0])
                found.append((entry.id, row_of(known, project), span, None))
    found.sort(key=lambda it: search.place_of(it[0]), reverse=True)

    def known_at(span: Span) -> KnownEntry:
        at, start, _ = span
        line = documents[at].text.count("\n", 0, start) + 1
        return changed.get(span) or binder.known(replace(search.entry_at(span, documents), line=line), homes[at][0])

    def listing(number: int) -> Listing:
        *_, span, old_number = found[number]
        known, lost_to = known_at(span), None if old_number is None else stored.get(str(old_number))[-1]
        winners = [known_at(it[2]) for it in found if it[0] == lost_to] if lost_to else []
        rivals = list(dict.fromkeys([known, *changed.values(), *winners]))
        winner = serving.settled(catalog.servable(rivals, project)).overruled.get(known)
        facts = known.applies_in(project), known.is_withheld, winner.entry.id if winner else None
        return Listing(known.entry, views.record(known), *facts)

    return Searchable([it[1] for it in found], [it[2] for it in found], documents, listing)


def _stretches(
    document: Document, known: dict[str, Any], today: str, toggled: set[str]
) -> Iterator[tuple[int, int, Any]]:
    """Each piece with what the cache has on it, or else a run of those that it has nothing true on."""

    def still_true(name: str) -> Any:
        old = known.get(name)
        has_expired = old and old[3] and old[3] < today
        return None if has_expired or (old and toggled and name_of(str(document.file), old[1]) in toggled) else old

    each = ((start, end, still_true(name)) for start, end, name in pieces.cut(document.text))
    for is_new, group in groupby(each, key=lambda it: it[2] is None):
        run = list(group)
        yield from [(run[0][0], run[-1][1], None)] if is_new else run
