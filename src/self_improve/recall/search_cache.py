"""What `recall` searches and shows of each entry. For a large store it is kept beside the indexes."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

from self_improve.events import clock
from self_improve.events.digest import digest, file_name
from self_improve.recall import search
from self_improve.store.disk import files, places
from self_improve.store.entries import markdown, workspace
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.state import index


@dataclass
class Listing:
    entry: Entry
    record: dict[str, object]
    applies: bool
    is_withheld: bool
    overruled_by: str | None


class SearchCache:
    """It holds where each entry lies, and the words that are shown come from the files themselves."""

    def __init__(self, stored: index.Index, texts: dict[Path, str]) -> None:
        self._stored, self._texts = stored, list(texts.items())
        rows, self._loose = stored.get_all(["rows", "loose"])
        self.rows: list[search.Row] = [
            row if len(row) > 1 else [*row, *search.texts(self.listing(number).entry)]
            for number, row in enumerate(rows)
        ]

    def listing(self, number: int) -> Listing:
        document, start, end, record, *facts = self._stored.get(str(number))
        file, text = self._texts[document]
        entry = markdown.parse(text[start:end], file).entries[0]
        words = {"status": entry.status, "fix": entry.fix, "scope": entry.get("scope"), "source": entry.source}
        record |= {name: value or None for name, value in words.items()} | {"summary": entry.summary}
        return Listing(entry, record, *facts)

    def loose_lines(self, terms: list[str], limit: int) -> list[tuple[Path, int, str]]:
        """Matching lines that belong to no entry: notes in a form of the writer's own."""
        found: list[tuple[Path, int, str]] = []
        for (file, text), (numbers, starts, ends) in zip(self._texts, self._loose, strict=True):
            lines = [text[start:end] for start, end in zip(starts, ends, strict=True)]
            fitting = {line for line in set(lines) if any(term in line.lower() for term in terms)}
            found += islice(
                ((file, at, it.strip()) for at, it in zip(numbers, lines, strict=True) if it in fitting), limit
            )
        return found[:limit]


def _path(workspaces: list[Workspace], project: Project) -> str:
    bases = digest("\n".join(str(place.base) for place in workspaces))
    return places.state("index", f"{file_name(project.root)}.{bases}.cards")


def opened(workspaces: list[Workspace], project: Project, today: date) -> SearchCache:
    paths = [place.file(kind) for place in workspaces for kind in FILES]
    stored = index.Index(_path(workspaces, project))
    # Besides the files: the day asked about, the ids that entries know the project by, and a ledger moved aside.
    premises = [str(today), *project.ids, os.path.exists(places.state("ledger.sqlite"))]
    try:
        if stored.is_current() and stored.get("premises") == premises:
            cache = SearchCache(stored, {path: files.read(path) for path in paths})
            if stored.is_current():  # Nothing was saved while the files were read.
                return cache
    except (OSError, ValueError, TypeError, IndexError):
        pass  # It is damaged, and is made again.
    from self_improve.recall import search_cache_building

    sources = [*map(str, paths), places.state("learned"), __file__]
    head = {"sources": [sources, index.stamp(sources)], "premises": premises}
    return SearchCache(*search_cache_building.build(stored.path, head, workspaces, project, today))


def renew(root: str) -> None:
    """Only where `recall` has been used."""
    project = Project(root)
    workspaces = [place for place in workspace.for_reading(project) if place.exists]
    if os.path.exists(_path(workspaces, project)):
        opened(workspaces, project, clock.today())
