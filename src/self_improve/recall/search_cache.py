"""What `recall` searches and shows of each entry. For a large store it is kept beside the indexes."""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import date

from self_improve.events import clock
from self_improve.events.digest import digest, file_name
from self_improve.recall import renewal, search
from self_improve.recall.search import Listing, Searchable
from self_improve.store.disk import files, places
from self_improve.store.entries import markdown, workspace
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.state import index

_DAMAGE = (OSError, ValueError, TypeError, IndexError)


def opened(workspaces: list[Workspace], project: Project, today: date) -> Searchable:
    """After a small change it does not wait for a new cache."""
    stored = index.Index(_path(workspaces, project))
    if found := _if_current(stored, workspaces, project, today):
        return found
    if stored.may_lag() and today == clock.today() and workspaces == _usual(project):
        from self_improve.recall import search_cache_amending

        with suppress(*_DAMAGE):
            is_of_this_project = stored.get("premises")[0] == project.ids
            found = search_cache_amending.amended(stored, workspaces, project, today) if is_of_this_project else None
            if found and renewal.start(stored):
                return found
    return _built(workspaces, project, today)


def renew(root: str) -> None:
    """Only where `recall` has been used."""
    project, today = Project(root), clock.today()
    stored = index.Index(_path(workspaces := _usual(project), project))
    if os.path.exists(stored.path) and not _if_current(stored, workspaces, project, today):
        _built(workspaces, project, today)


def _usual(project: Project) -> list[Workspace]:
    return [place for place in workspace.for_reading(project) if place.exists]


def _path(workspaces: list[Workspace], project: Project) -> str:
    bases = digest("\n".join(str(place.base) for place in workspaces))
    return places.state("index", f"{file_name(project.root)}.{bases}{renewal.OF_RECALL}")


def _premises(project: Project, today: date) -> list[object]:
    """Besides the files: the ids that entries know the project by, the day asked about, and a ledger moved aside."""
    return [project.ids, str(today), os.path.exists(places.state("ledger.sqlite"))]


def _if_current(stored: index.Index, workspaces: list[Workspace], project: Project, today: date) -> Searchable | None:
    with suppress(*_DAMAGE):
        if stored.is_current() and stored.get("premises") == _premises(project, today):
            paths = (place.file(kind) for place in workspaces for kind in FILES)
            found = _searchable(stored, [markdown.Document(it, text=files.read(it)) for it in paths])
            return found if stored.is_current() else None  # Or something was saved while the files were read.
    return None


def _built(workspaces: list[Workspace], project: Project, today: date) -> Searchable:
    from self_improve.recall import search_cache_building

    sources = [*(str(place.file(kind)) for place in workspaces for kind in FILES), places.state("learned"), __file__]
    head = {
        "sources": [sources, index.stamp(sources)],
        "footing": [[__file__], index.stamp_of_files([__file__])],
        "premises": _premises(project, today),
        "built for": [project.root],
    }
    return _searchable(*search_cache_building.build(_path(workspaces, project), head, workspaces, project, today))


def _searchable(stored: index.Index, documents: list[markdown.Document]) -> Searchable:
    """The cache holds where each entry lies, and the words that are shown come from the files themselves."""
    rows, spans = stored.get_all(["rows", "spans"])

    def listing(number: int) -> Listing:
        entry, (record, *facts) = search.entry_at(spans[number], documents), stored.get(str(number))
        words = {"status": entry.status, "fix": entry.fix, "source": entry.source}
        words |= {name: entry.get(name) for name in ("check", "scope")}
        record |= {name: value or None for name, value in words.items()} | {"summary": entry.summary}
        return Listing(entry, record, *facts)

    return Searchable(rows, spans, documents, listing)
