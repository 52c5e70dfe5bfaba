"""What one session was told, and what it taught."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.hosts import table
from self_improve.recall import catalog, review_questions, selection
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
    entries = [
        known for known in catalog.load(workspace.for_reading(project), book=book).known if known.applies_in(project)
    ]
    served, events = Seen(session).served(), ledger.decoded(book.records(session))
    shown = {name for record in served for name in record.versions}
    shown.update(name for event in events if event.kind == "shown" for name in event.text.split())
    hinted = {name for record in served if record.moment == "hint" for name in record.versions}
    loaded = selection.loaded_text(checkout, table.named(host))
    start = min((event.time for event in events), default=float("inf"))
    later = [
        change.proposal
        for change in book.journal.in_force("rule")
        if change.time > start and not change.proposal.edit.old
    ]
    told = {}
    for known in entries:
        if any(name in hinted for name in known.names):
            told[known] = "hint"
        elif not shown.isdisjoint(known.names):
            told[known] = "note"
        elif lines.marker(known.entry.id) in loaded and not any(proposal.is_about(known.entry) for proposal in later):
            told[known] = "rule"
    learned = [known for known in entries if _began_in(known, session, start)]
    flags = book.flags()
    unanswered = (question for question in review_questions.candidates(book, project) if question.subject not in flags)
    own = [
        question
        for question in unanswered
        if question.lesson and any(one.session == session for one in question.lesson.evidence)
    ]
    return Exchange(dict(sorted(told.items(), key=lambda pair: pair[1])), learned, own)


def _began_in(known: KnownEntry, session: str, start: float) -> bool:
    """An entry that was logged names no session, so its time has to do."""
    if not known.evidence:
        return known.is_ours and known.last_moment + 1 > start
    needed = max(known.lesson.sessions_needed, 1) if known.lesson else 1
    return session in [*dict.fromkeys(item.session for item in known.evidence)][:needed]
