"""A lesson as one sentence for a file that the host loads."""

from __future__ import annotations

from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.edits import inert
from self_improve.store.ledger.change import RULE_LENGTH


def sentence(known: KnownEntry) -> str:
    """What a rule of this entry says. Empty if the learner could word none."""
    if known.as_learned:
        return known.as_learned.rule
    entry, best = known.entry, known.lesson.words if known.lesson else None
    stop = "." if entry.fix and entry.summary[-1:].isalnum() else ""
    whole = f"{entry.summary}{stop} {entry.fix}".strip()
    has_output = best and entry.summary == inert(best.summary) and best.quotes_output
    return entry.fix if has_output or len(whole) > RULE_LENGTH else whole
