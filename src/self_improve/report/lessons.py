"""Each entry with its before and after, and the evidence for it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.events import clock
from self_improve.recall import tiers
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.effect import Effect, effect, times_shown
from self_improve.report.text import shown
from self_improve.store.disk import places
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger.change import Change
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence
from self_improve.store.ledger.tally import Session

_EVIDENCE, _MOMENTS = 5, 60

OUTCOMES = {
    "recurred": "Came back",
    "quiet": "Not seen since",
    "served": "Served",
    "unserved": "Not served yet",
    "retired": "Retired",
}
"""In the order of the page. Only a failure that we can recognise can be said not to have been seen."""


@dataclass(frozen=True)
class Sample:
    time: str
    session: str
    call_id: str | None
    context: str
    error: str
    fix: str


@dataclass(frozen=True)
class Row:
    id: str
    anchor: str
    kind: str
    summary: str
    fix: str
    scope: str
    place: str
    confidence: float
    tags: list[str]
    outcome: str
    effect: Effect
    first_served: float | None
    sessions_since: int
    """Those whose calls all came later, so not the one in which a failure brought the first hint."""
    seen_at: list[float]
    evidence: list[Sample]
    more_evidence: int
    """Older, or from other projects."""


def rows(book: Ledger, entries: list[KnownEntry], sessions: list[Session], project: str | None) -> list[Row]:
    """`sessions` are those of all projects, since a lesson about the machine is counted in all, as by `status`."""
    served, standing = book.shown(), dict[tuple[str, str], list[Change]]()
    for change in book.journal.in_force("rule", "guard"):
        standing.setdefault((change.proposal.entry_file, change.proposal.entry_id), []).append(change)
    times: dict[str | None, list[float]] = {None: []}
    for time, where in sorted((session.first_call, session.project) for session in sessions if session.first_call):
        times[None].append(time)
        times.setdefault(where, []).append(time)

    def row(known: KnownEntry) -> Row:
        entry, seen, shown_at = known.entry, known.evidence, times_shown(known, served)
        changes = standing.get((str(entry.file), entry.id), [])
        promoted = min((change.time for change in changes), default=None)
        counted = effect(known, shown_at, promoted)
        start = min([*shown_at, *([promoted] if promoted else [])], default=None)
        chances = times.get(_home(known, project), [])
        since = len(chances) - bisect_right(chances, start) if start else 0
        own = [item for item in seen if project in (None, item.project)]
        evidence = [_evidence(item, entry) for item in own[-_EVIDENCE:]]
        return Row(
            shown(entry.id),
            known.name,
            entry.kind,
            shown(entry.summary),
            shown(entry.fix),
            shown(known.project_name) or "everywhere",
            shown(f"{places.shown(str(entry.file))}:{entry.line}"),
            known.confidence,
            list(_tags(known, changes)),
            _outcome(known, counted, start, since),
            counted,
            start,
            since,
            [item.time for item in seen[-_MOMENTS:]],
            evidence[::-1],
            len(seen) - len(evidence),
        )

    order = list(OUTCOMES)
    return sorted(
        map(row, entries), key=lambda row: (order.index(row.outcome), -row.effect.failures_after, -len(row.seen_at))
    )


def _home(known: KnownEntry, project: str | None) -> str | None:
    """The project whose sessions it applies in. None stands for all."""
    if not known.project_name:
        return None
    return project or (known.evidence[0].project if known.evidence else str(known.workspace.base))


def _outcome(known: KnownEntry, counted: Effect, start: float | None, sessions_since: int) -> str:
    if not known.is_live:
        return "retired"
    if not start:
        return "unserved"
    if counted.failures_after:
        return "recurred"
    return "quiet" if sessions_since and any(item.kind == "error" for item in known.evidence) else "served"


def _tags(known: KnownEntry, changes: list[Change]) -> Iterator[str]:
    yield from sorted({change.proposal.kind for change in changes})
    yield tiers.tier(known)
    if known.is_withheld:
        yield "unsafe fix, withheld"
    if known.is_foreign:
        yield "came with the checkout"


def _evidence(seen: Evidence, entry: Entry) -> Sample:
    call_id = shown(seen.event) if seen.kind == "error" else None
    fix = entry.fix if seen.fix_event else ""
    texts = (shown(text, 300) for text in (seen.context or entry.summary, seen.error, fix))
    return Sample(clock.minute(seen.time), shown(seen.session), call_id, *texts)
