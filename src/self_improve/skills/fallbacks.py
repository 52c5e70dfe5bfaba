"""What got a procedure's steps working again when they failed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from self_improve.learn import failures
from self_improve.learn.calls import Call, calls_of
from self_improve.recall.catalog import KnownEntry
from self_improve.skills import lessons
from self_improve.skills.jobs import job_of
from self_improve.skills.portable import portable
from self_improve.skills.procedures import Procedure
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.excerpt import code, one_line

_MOST = 10


def of(procedure: Procedure, book: ledger.Ledger, known: list[KnownEntry]) -> list[str]:
    project = Project(procedure.project)
    usable = lessons.usable(known, project)
    by_call = {(seen.session, seen.event): lesson for lesson in usable for seen in lesson.evidence}
    # Where there is or was an entry, it has the last word: the user may have reworded, retired or deleted it.
    filed = {(seen.session, seen.event) for lesson in book.lessons.all() if lesson.entry_id for seen in lesson.evidence}
    found: dict[KnownEntry, str] = {}
    fixed: dict[tuple[str, str], set[str]] = defaultdict(set)
    for session, job, call, seen in _failures(procedure, book):
        if (session, seen.event) in by_call:
            found[by_call[session, seen.event]] = job
        elif seen.fix and seen.sessions_needed and not seen.is_unsafe and (session, seen.event) not in filed:
            fixed[job, one_line(portable(seen.fix, call.top, project.root), 400)].add(session)
    for lesson in usable:
        if job := next((job for job in lessons.jobs(lesson) if job in procedure.own_jobs), ""):
            found.setdefault(lesson, job)
    said = [_of_an_entry(known, job, project) for known, job in found.items()]
    for (job, fix), sessions in sorted(fixed.items(), key=lambda pair: -len(pair[1])):
        said.append(f"If {code(job)} fails: {fix} (worked in {len(sessions)} of the sessions)")
    return said[:_MOST]


def _failures(procedure: Procedure, book: ledger.Ledger) -> Iterator[tuple[str, str, Call, Sighting]]:
    """Of its own steps, each with its session and its job."""
    for session in procedure.sessions:
        events = ledger.decoded(book.records(session))
        calls = {call.event.id: call for call in calls_of(events)}
        for seen in failures.findings(events).sightings:
            call = calls.get(seen.event)
            if call and call.failed_step and (job := job_of(call.failed_step)) in procedure.jobs:
                yield session, job, call, seen


def _of_an_entry(known: KnownEntry, job: str, project: Project) -> str:
    when = f"If {code(job)} fails" if known.entry.kind == "error" else f"For {code(job)}"
    return f"{when}: {lessons.advice(known, project)} ({known.entry.id})"
