"""The evaluator's job: a model's verdict on proposals, and its words for candidates. Hold `worker_lock`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from self_improve.drain import drain
from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hosts import logins
from self_improve.judge import evaluator_questions
from self_improve.judge.consent import Consent, Recipient
from self_improve.judge.standing_lessons import may_be_told
from self_improve.reflect import evaluator, worker_lock
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import config, judge_off, places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence, Lesson
from self_improve.text.language.stance import stance

_PROPOSALS_A_RUN = 10
_BATCH = 10
_STANDING_LINES = 40


def _recipient(book: Ledger, settings: dict[str, Any], is_the_users: bool) -> Recipient | None:
    """Who would get a request that is made now. None unless the model in `settings` is still the user's choice.

    A command that `is_the_users` is their yes to the turns from before they chose the evaluator.
    """
    backend = settings["evaluator"]
    if backend == "rules" or backend != config.values(places.home())["evaluator"]:
        return None
    consent = Consent(book, "evaluator", yes_to=backend if is_the_users else "")
    return consent.for_login(logins.current(backend))


def ask_about_proposals(project: Project, settings: dict[str, Any], is_the_users: bool = False) -> int:
    """Stores the verdicts, for the next reflection to act on. Returns how many there were."""
    asked: set[str] = set()
    while len(asked) < _PROPOSALS_A_RUN:
        with ledger.reading() as book:
            recipient = _recipient(book, settings, is_the_users)
            case = _next_proposal(book, project, recipient, asked) if recipient else None
        if not case:
            break
        proposal, facts = case
        asked.add(proposal.id)
        decision, verdict = evaluator_questions.verdict(settings, facts)
        with worker_lock.writing() as book:
            if book.journal.proposal(proposal.id) == proposal:  # Unless it was decided or changed meanwhile.
                book.journal.save(replace(proposal, decision=decision, verdict=verdict, awaits_evaluator=False))
    return len(asked)


def _next_proposal(
    book: Ledger, project: Project, recipient: Recipient, asked: set[str]
) -> tuple[Proposal, dict[str, Any]] | None:
    """The first proposal that waits for the evaluator and that the recipient may read, with the facts to send."""
    if judge_off.holder(project.root):
        return None
    reflection = Reflection(book, project, attended=True)
    for proposal in book.journal.waiting(project.root):
        if proposal.awaits_evaluator and proposal.id not in asked:
            known = reflection.subject_of(proposal)
            if not known or may_be_told(known, recipient, ""):
                return proposal, _facts(reflection, proposal, recipient)
    return None


def _facts(reflection: Reflection, proposal: Proposal, recipient: Recipient) -> dict[str, Any]:
    known = reflection.subject_of(proposal)
    latest = known.evidence[-8:] if known else []
    lesson = known.record if known else None
    return {
        "rule": proposal.rule,
        "evidence": [_evidence(seen, lesson) for seen in latest if recipient.may_know(seen, "")],
        "times_the_bad_command_worked": known.times("contradicted") if known else 0,
        "standing_lines": _nearest_lines(reflection, proposal, recipient),
    }


def _evidence(seen: Evidence, lesson: Lesson | None) -> dict[str, str]:
    time, own_fix = clock.stamp(seen.time), lesson.words.fix if lesson and lesson.quotes(seen) else ""
    return {"time": time, "session": seen.session[:8], "call": seen.context, "error": seen.error, "fix": own_fix}


def _nearest_lines(reflection: Reflection, proposal: Proposal, recipient: Recipient) -> list[str]:
    """The lines that the host loads and the recipient may read, those nearest to the proposal's topic first."""
    withheld = [known.entry.id for known in reflection.known if not may_be_told(known, recipient, "")]
    topic = stance(proposal.rule).topic
    lines = [line for _, line in evaluator.standing_lines(reflection, proposal, *withheld)]
    lines.sort(key=lambda line: -len(stance(line).topic & topic))
    return [line[:300] for line in lines[:_STANDING_LINES]]


def ask_about_candidates(
    project: Project | None, settings: dict[str, Any], batches: int, is_the_users: bool
) -> tuple[int, int]:
    """Asks about one project's candidates, or those of all. Returns how many were sent, and how many kept."""
    with ledger.reading() as book:
        candidates = _open_candidates(book, project)
    candidates = _allowed(candidates, settings, is_the_users)[: batches * _BATCH]
    sent = kept = 0
    for start in range(0, len(candidates), _BATCH):
        batch = _allowed(candidates[start : start + _BATCH], settings, is_the_users)
        if batch:
            sent += len(batch)
            kept += _ask_about_batch(batch, settings)
    return sent, kept


def _open_candidates(book: Ledger, project: Project | None) -> list[Lesson]:
    """The candidates that neither the user nor the evaluator has decided, the most often seen first."""
    flags = book.flags()
    found = []
    for lesson in book.lessons.candidates():
        is_decided = About.CANDIDATE.of(lesson.key) in flags or _judged(lesson) in flags
        if not (is_decided or lesson.is_from_feedback) and (not project or lesson.applies_in(project.origin)):
            found.append(lesson)
    return sorted(found, key=lambda lesson: -len(lesson.evidence))


def _allowed(candidates: list[Lesson], settings: dict[str, Any], is_the_users: bool) -> list[Lesson]:
    """Those of the candidates that the evaluator may read now."""
    with ledger.reading() as book:
        recipient = _recipient(book, settings, is_the_users)
    return [candidate for candidate in candidates if recipient and recipient.may_know(candidate.words, "")]


def _ask_about_batch(candidates: list[Lesson], settings: dict[str, Any]) -> int:
    """Returns how many of the candidates the evaluator kept."""
    by_name = {str(number): candidate for number, candidate in enumerate(candidates, 1)}
    described = [_described(name, candidate) for name, candidate in by_name.items()]
    lessons = evaluator_questions.lessons_for(settings, described)
    kept = 0
    with worker_lock.writing() as book:
        for name, candidate in by_name.items():
            book.set_flag(_judged(candidate), True)
            if len(lessons.get(name, "")) > 5:
                kept += book.add([_answer(candidate, lessons[name])])
        drain.settle(book).raise_problems()
    return kept


def _judged(candidate: Lesson) -> Subject:
    return About.JUDGEMENT.of(candidate.key, candidate.sessions)


def _described(name: str, candidate: Lesson) -> dict[str, Any]:
    words = candidate.words
    kind = "failure" if words.kind == "error" else "the user said"
    return {
        "id": name,
        kind: words.summary,
        "context": words.context,
        "fix": words.fix,
        "times": len(candidate.evidence),
    }


def _answer(candidate: Lesson, lesson: str) -> Event:
    words = candidate.words
    return Event(
        kind="answer",
        id=words.event,
        session=words.session,
        time=words.time,
        project=words.project,
        text=lesson,
        cue="model",
    )
