"""Brings in what the importers found."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from self_improve.drain import backfill, drain
from self_improve.drain.workers import Workers
from self_improve.exchange import exported_files, new_entries
from self_improve.exchange.batch import Added, Batch, Find, Outcome, redacted_line
from self_improve.exchange.destination import Destination
from self_improve.store.disk import files
from self_improve.store.entries import erasure
from self_improve.store.ledger.tombstones import Tombstones
from self_improve.text.stored_forms import Phrases, strings


def bring_in(batch: Batch, to: Destination) -> Outcome:
    """Hold the writer's lock, unless it is a dry run."""
    outcome = Outcome()
    _leave_out_the_forgotten(batch, to.book.tombstones, outcome)
    if batch.export:
        exported_files.merge(batch.export, redacted_line(batch.path.name), to, outcome)
    if batch.transcripts:
        _learn(batch, to, outcome)
    if batch.finds:
        new_entries.file_all(batch.finds, to, outcome)
    return outcome


def _leave_out_the_forgotten(batch: Batch, tombstones: Tombstones, outcome: Outcome) -> None:
    if not tombstones.exist:
        return
    finds = [find for find in batch.finds if not _is_forgotten(find, tombstones)]
    is_changed, batch.finds = len(finds) < len(batch.finds), finds
    packed = batch.export.files if batch.export else {}
    for name, raw in packed.items():
        phrases = Phrases(tombstones.phrases_in(files.decoded(raw)))
        packed[name] = files.recoded(raw, partial(erasure.erased, phrases=phrases, is_gone=tombstones.bar_entry))
        is_changed |= packed[name] != raw
    if is_changed:
        outcome.remarks.append("What you had it `forget` is left out.")


def _is_forgotten(find: Find, tombstones: Tombstones) -> bool:
    draft = find.draft
    texts = [find.origin, *strings(vars(draft))]
    return tombstones.bar_words(draft.summary, draft.fix) or any(map(tombstones.phrases_in, texts))


def _learn(batch: Batch, to: Destination, outcome: Outcome) -> None:
    read = backfill.read(to.book, backfill.find(batch.transcripts), Workers(), lambda size: None)
    batch.unreadable += read.flaws
    if read.skipped:
        batch.skipped["transcripts of projects that are off"] += read.skipped
    if to.dry_run:
        new = drain.refresh(to.book)
    else:
        filed = drain.settle(to.book)
        filed.raise_problems()
        new = filed.new
    to.note(batch.settled)
    outcome.remarks.append(f"Read the transcripts of {len(set(batch.transcripts))} of its sessions.")
    for lesson in new:
        file = Path(lesson.file) if lesson.file else to.place_for(to.project).file(lesson.words.kind)
        outcome.added.append(Added(lesson.entry_id, lesson.words.summary, file, lesson.words.kind != "feature"))
