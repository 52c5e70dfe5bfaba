"""What one session was told, and what it taught."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.recall import catalog, index_builder, review_questions
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.review_questions import Question
from self_improve.store.disk import lines
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state.seen import Seen


@dataclass
class Exchange:
    told: dict[KnownEntry, str]
    """Each with the way in which it came."""
    learned: list[KnownEntry]
    candidates: list[Question]


def of(book: Ledger, session: str, project: Project, checkout: str, host: str) -> Exchange:
    entries = [it for it in catalog.load(workspace.for_reading(project), book=book).known if it.applies_in(project)]
    served, events = Seen(session).served(), ledger.decoded(book.records(session))
    shown = {name for record in served for name in record.versions}
    shown.update(name for event in events if event.kind == "shown" for name in event.text.split())
    hinted = {name for record in served if record.moment == "hint" for name in record.versions}
    loaded = index_builder.loaded_text(checkout, host)
    start = min((it.time for it in events), default=float("inf"))
    later = [it.proposal for it in book.journal.in_force("rule") if it.time > start and not it.proposal.edit.old]
    told = {}
    for known in entries:
        if any(name in hinted for name in known.names):
            told[known] = "hint"
        elif not shown.isdisjoint(known.names):
            told[known] = "note"
        elif lines.marker(known.entry.id) in loaded and not any(it.is_about(known.entry) for it in later):
            told[known] = "rule"
    learned = [it for it in entries if _began_in(it, session, start)]
    flags = book.flags()
    unanswered = (it for it in review_questions.candidates(book, project) if it.subject not in flags)
    own = [it for it in unanswered if it.lesson and any(one.session == session for one in it.lesson.evidence)]
    return Exchange(dict(sorted(told.items(), key=lambda pair: pair[1])), learned, own)


def _began_in(known: KnownEntry, session: str, start: float) -> bool:
    """An entry that was logged names no session, so its time has to do."""
    if not known.evidence:
        return known.is_ours and known.last_moment + 1 > start
    needed = max(known.lesson.sessions_needed, 1) if known.lesson else 1
    return session in [*dict.fromkeys(it.session for it in known.evidence)][:needed]
