"""The mistakes that were made more than once, by the calls that they took."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.events import clock
from self_improve.recall.catalog import KnownEntry
from self_improve.report.text import shown
from self_improve.store.ledger.lesson import Evidence


@dataclass(frozen=True)
class Repeat:
    id: str
    anchor: str
    summary: str
    times: int
    sessions: int
    calls: int
    """What it took to get past it, over all those times."""
    last: str


def mistakes(known: KnownEntry, project: str | None) -> list[Evidence]:
    """With no project, those of all."""
    return [item for item in known.evidence if item.kind == "error" and project in (None, item.project)]


def costliest(entries: list[KnownEntry], project: str | None, limit: int) -> list[Repeat]:
    # A lesson that was made global shares its sightings with the projects' own entries.
    merged = {original for known in entries if known.is_live for original in known.originals}
    own = (
        known
        for known in entries
        if known.is_live and known.evidence and (str(known.entry.file), known.entry.id) not in merged
    )
    repeated = [(known, seen) for known in own if len(seen := mistakes(known, project)) > 1]
    repeated.sort(key=lambda pair: (sum(item.cost for item in pair[1]), pair[1][-1].time), reverse=True)
    return [
        Repeat(
            shown(known.entry.id),
            known.name,
            shown(known.entry.summary, 300),
            len(seen),
            len({item.session for item in seen}),
            sum(item.cost for item in seen),
            clock.day(seen[-1].time),
        )
        for known, seen in repeated[:limit]
    ]
