"""Asks the chosen model about what waits for it. No lock that a hook's drain needs is held meanwhile."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from self_improve.drain import drain
from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hosts import logins
from self_improve.judge import evaluating
from self_improve.judge.consent import Consent, Recipient
from self_improve.judge.standing import may_be_told
from self_improve.reflect import evaluator, run
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import judge_off, locks
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.verdicts import About, Subject
from self_improve.text.language.stance import stance

_PROPOSALS_A_RUN = 10
_BATCH = 10
_STANDING_LINES = 40


@contextmanager
def alone(seconds: float = 0) -> Iterator[None]:
    """One worker at a time. In the background a second does not queue: it is Busy at once."""
    with locks.writer(seconds, name="evaluator.lock"):
        yield


def _recipient(book: Ledger, settings: dict[str, Any], is_ordered: bool) -> Recipient:
    """A command of the user's is their yes to the turns from before they chose the evaluator."""
    backend = settings["evaluator"]
    return Consent(book, "evaluator", yes_to=backend if is_ordered else "").for_login(logins.current(backend))


def on_proposals(project: Project, settings: dict[str, Any], is_ordered: bool = False) -> int:
    """Stores the verdicts, for the next reflection to act on. Returns how many there were."""
    if judge_off.holder(project.root):
        return 0
    with ledger.reading() as book:
        reflection, recipient = Reflection(book, project, attended=True), _recipient(book, settings, is_ordered)
        waiting = [it for it in book.journal.waiting(project.root) if it.reason == run.AWAITS_MODEL]
        allowed = [it for it in waiting if _may_be_asked(reflection, it, recipient)]
        cases = [(it, _facts(reflection, it, recipient)) for it in allowed[:_PROPOSALS_A_RUN]]
    for proposal, facts in cases:
        verdict = evaluating.verdict(settings, facts)
        with locks.writer(seconds=60), ledger.writing() as book:
            if book.journal.proposal(proposal.id) == proposal:  # Unless it was decided or changed meanwhile.
                book.journal.save(replace(proposal, verdict=verdict))
    return len(cases)


def _may_be_asked(reflection: Reflection, proposal: Proposal, recipient: Recipient) -> bool:
    known = reflection.subject_of(proposal)
    return not known or may_be_told(known, recipient, "")


def _facts(reflection: Reflection, proposal: Proposal, recipient: Recipient) -> dict[str, Any]:
    withheld = [it.entry.id for it in reflection.known if not may_be_told(it, recipient, "")]
    known, topic = reflection.subject_of(proposal), stance(proposal.rule).topic
    standing = sorted(
        (line for _, line in evaluator.standing_lines(reflection, proposal, *withheld)),
        key=lambda it: -len(stance(it).topic & topic),
    )
    seen = [
        {"time": clock.stamp(it.time), "session": it.session[:8], "call": it.context, "error": it.error, "fix": it.fix}
        for it in (known.sightings[-8:] if known else ())
        if recipient.may_know(it, "")
    ]
    worked = known.times("contradicted") if known else 0
    lines = [line[:300] for line in standing[:_STANDING_LINES]]
    return {"rule": proposal.rule, "evidence": seen, "times_the_bad_command_worked": worked, "standing_lines": lines}


def on_candidates(project: Project | None, settings: dict[str, Any], batches: int, is_ordered: bool) -> tuple[int, int]:
    """With no project, those of all. Returns how many were judged, and how many of them kept."""
    with ledger.reading() as book:
        verdicts, recipient = book.verdicts(), _recipient(book, settings, is_ordered)
        open_ones = [
            it
            for it in book.lessons().values()
            if not it.entry_id and verdicts.keys().isdisjoint((About.CANDIDATE.of(it.key), _judged(it)))
            if recipient.may_know(it.best, "")
        ]
    own = [it for it in open_ones if not project or it.applies_in(project.origin)]
    own = sorted(own, key=lambda it: -len(it.sightings))[: batches * _BATCH]
    kept = 0
    for start in range(0, len(own), _BATCH):
        batch = {str(number): it for number, it in enumerate(own[start : start + _BATCH], 1)}
        lessons = evaluating.judgements(settings, [_described(name, it) for name, it in batch.items()])
        with locks.writer(seconds=60), ledger.writing() as book:
            for name, candidate in batch.items():
                book.set_verdict(_judged(candidate), True)
                kept += book.add([_answer(candidate, lessons[name])] if len(lessons.get(name, "")) > 5 else [])
            drain.settle(book).raise_problems()
    return len(own), kept


def _judged(candidate: Lesson) -> Subject:
    return About.JUDGEMENT.of(candidate.key, candidate.sessions)


def _described(name: str, candidate: Lesson) -> dict[str, Any]:
    best = candidate.best
    kind = "failure" if best.kind == "error" else "the user said"
    return {"id": name, kind: best.summary, "context": best.context, "fix": best.fix, "times": len(candidate.sightings)}


def _answer(candidate: Lesson, lesson: str) -> Event:
    best = candidate.best
    return Event(
        kind="answer",
        id=best.event,
        session=best.session,
        time=best.time,
        project=best.project,
        text=lesson,
        cue="model",
    )
