"""Brings in what the importers found."""

from __future__ import annotations

from pathlib import Path

from self_improve.exchange import filing, merging
from self_improve.exchange.destination import Destination
from self_improve.exchange.haul import Added, Haul, Outcome, words
from self_improve.learn import backfill, drain
from self_improve.learn.workers import Workers


def bring_in(haul: Haul, to: Destination) -> Outcome:
    """Hold the writer's lock, unless it is a dry run."""
    outcome = Outcome()
    if haul.parcel:
        merging.merge(haul.parcel, words(haul.path.name), to, outcome)
    if haul.transcripts:
        _learn(haul, to, outcome)
    if haul.finds:
        filing.file_all(haul.finds, to, outcome)
    return outcome


def _learn(haul: Haul, to: Destination, outcome: Outcome) -> None:
    read = backfill.read(to.book, backfill.find(haul.transcripts), Workers(), lambda size: None)
    haul.unreadable += read.flaws
    if read.skipped:
        haul.skipped["transcripts of projects that are off"] += read.skipped
    if to.dry_run:
        new = drain.refresh(to.book)
    else:
        filed = drain.settle(to.book)
        filed.raise_problems()
        new = filed.new
    to.note(haul.settled)
    outcome.remarks.append(f"Read the transcripts of {len(set(haul.transcripts))} of its sessions.")
    for lesson in new:
        file = Path(lesson.file) if lesson.file else to.place_for(to.project).file(lesson.best.kind)
        outcome.added.append(Added(lesson.entry_id, lesson.best.summary, file, lesson.best.kind != "feature"))
