"""Lets `recall` use a cache that is out of date: only the entries that have changed, and those it shows, are read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import Any

from self_improve.recall import catalog, precedence, search, views
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.search import Listing, Row, Searchable, Span
from self_improve.recall.search_cache_building import Piece, row_of
from self_improve.store.disk import files
from self_improve.store.entries import pieces
from self_improve.store.entries.identity import name_of
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.verdicts import About
from self_improve.store.state.index import Index
from self_improve.text.language import kinship
from self_improve.text.language.stance import stance

_SMALL = 50_000
"""Characters that have changed."""


def amended(stored: Index, workspaces: list[Workspace], project: Project, today: date) -> Searchable | None:
    """None if all has to be read again: the change is large, or it bears on which entry overrules which."""
    homes = [(place, place.file(kind)) for place in workspaces for kind in FILES]
    documents = [Document(file, text=files.read(file)) for _, file in homes]
    with ledger.reading() as book:
        binder = catalog.Binder(book, today)
    old_rows, old_pieces, mutes, disputed = stored.get_all(["rows", "pieces", "mutes", "disputed"])
    toggled = set(mutes) ^ About.MUTE.accepted_in(binder.verdicts)
    kept: dict[Span, Piece] = {}
    changed: dict[Span, KnownEntry] = {}
    left = _SMALL
    for at, document in enumerate(documents):
        for start, end, piece in _stretches(document, old_pieces[at], str(today), toggled):
            if piece:
                kept[at, start, start + piece.length] = piece
                continue
            left -= end - start
            entries = pieces.entries_between(document, start, end) if left > 0 else None
            if entries is None:
                return None
            real = (it for it in entries if it.status != "example")
            changed |= {(at, it.start, it.end): binder.known(it, homes[at][0]) for it in real}

    def known_at(span: Span) -> KnownEntry:
        at, start, _ = span
        line = documents[at].text.count("\n", 0, start) + 1
        return changed.get(span) or binder.known(replace(search.entry_at(span, documents), line=line), homes[at][0])

    def listing(number: int) -> Listing:
        known, piece = known_at(spans[number]), kept.get(spans[number])
        facts = known.applies_in(project), known.is_withheld, piece.overruled_by if piece else None
        return Listing(known.entry, views.record(known), *facts)

    is_as_disputed = set(disputed) <= {it.number for it in kept.values()}
    if not is_as_disputed or _may_dispute(list(changed.values()), kept, documents):
        return None
    ids = {span: it.entry_id for span, it in kept.items()} | {span: it.entry.id for span, it in changed.items()}
    spans = sorted(sorted(ids), key=lambda span: search.place_of(ids[span]), reverse=True)
    rows: list[Row] = [old_rows[kept[it].number] if it in kept else row_of(changed[it], project) for it in spans]
    return Searchable(rows, spans, documents, listing)


def _stretches(
    document: Document, known: dict[str, Any], today: str, toggled: set[str]
) -> Iterator[tuple[int, int, Piece | None]]:
    """Each piece with what the cache has on it, or else a run of those that it has nothing true on."""

    def still_true(name: str) -> Piece | None:
        old = Piece(*known[name]) if name in known else None
        if not old or "" < old.expires < today:
            return None
        return None if toggled and name_of(str(document.file), old.entry_id) in toggled else old

    each = ((start, end, still_true(name)) for start, end, name in pieces.cut(document.text))
    for is_new, group in groupby(each, key=lambda it: it[2] is None):
        run = list(group)
        yield from [(run[0][0], run[-1][1], None)] if is_new else run


def _may_dispute(changed: list[KnownEntry], kept: dict[Span, Piece], documents: list[Document]) -> bool:
    stances = {stance(precedence.words(it.entry)) for it in changed}
    topics = {span: frozenset(it.topic.split()) for span, it in kept.items()} if stances else {}
    for own in stances:
        near = (search.entry_at(span, documents) for span in kinship.within_reach(own, topics))
        others = (stance(precedence.words(it)) for it in near)
        if any(own.opposes(it) or it.opposes(own) for group in (stances, others) for it in group):
            return True
    return False
