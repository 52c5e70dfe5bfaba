"""Our own ledger as a log: a line for each tool call. It writes nothing, and includes what is not drained yet."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from self_improve.drain import drain, intake
from self_improve.events.event import Event
from self_improve.learn import failures, sighting_groups
from self_improve.learn.sighting_groups import Group
from self_improve.logs.record import ERROR, INFO, WARN, Record
from self_improve.recall import catalog
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.sighting import Sighting
from self_improve.store.state import pending
from self_improve.text.failures.signature import signature
from self_improve.text.shell import reading

_Line = tuple[tuple[str, str], float, str, str]
"""A call's session and id, its time, its program, and what its failure is if it is no lesson."""


@dataclass
class OwnCalls:
    records: list[Record] = field(default_factory=list)
    """A failure that is a lesson is an error, and a candidate a warning. The job's own failures are neither."""
    other_failures: Counter[str] = field(default_factory=lambda: Counter(work=0, noise=0))
    fixes: dict[str, str] = field(default_factory=dict)


def read(project: str | None, workspaces: list[Workspace], today: date) -> OwnCalls:
    """With no project, of all."""
    with ledger.reading() as book:
        calls, sightings = _calls_and_sightings(book, project)
        judged = _judged(book, sighting_groups.groups(sorted(sightings, key=lambda seen: (seen.time, seen.event))))
        entries = {item.key: known for known in catalog.load(workspaces, today, book).known for item in known.evidence}
    found = OwnCalls()
    for name, time, program, failure in calls:
        if name in judged:
            level, lesson = judged[name]
            found.records.append((time, level, lesson.best.summary, program))
            known = entries.get(lesson.key)
            if known and known.entry.fix and known.is_live and not known.is_withheld:
                found.fixes[lesson.best.summary] = f"{known.entry.fix} ({known.entry.id})"
        else:
            found.records.append((time, INFO, "", program))
            if failure:
                found.other_failures[failure] += 1
    return found


def _calls_and_sightings(book: Ledger, project: str | None) -> tuple[list[_Line], list[Sighting]]:
    undrained = _undrained(book)
    stale = {*book.unlearned(drain.VERSION), *undrained}
    sightings = [seen for seen in book.sightings.all() if seen.session not in stale]
    calls: list[_Line] = []
    for session in sorted({*book.unlearned(sys.maxsize), *undrained}):
        both = (*undrained.get(session, ()), *ledger.decoded(book.records(session)))
        events = sorted({(event.kind, event.id): event for event in both}.values(), key=lambda event: event.time)
        if session in stale:
            sightings += (
                seen for seen in failures.findings(events).sightings if not book.tombstones.bar_sighting(seen)
            )
        calls += (_line(event) for event in events if event.kind == "call" and project in (None, event.project))
    return calls, sightings


def _judged(book: Ledger, groups: list[Group]) -> dict[tuple[str, str], tuple[str, Group]]:
    """The level and the lesson of each call that has one, by its session and id."""
    filed = {item.key for lesson in book.lessons.all() if lesson.entry_id for item in lesson.evidence}
    flags = book.flags()
    judged: dict[tuple[str, str], tuple[str, Group]] = {}
    for lesson in groups:
        is_lesson = lesson.key in filed or sighting_groups.deserves_entry(lesson, flags)
        if lesson.best.kind == "error" and (is_lesson or lesson.sessions > 1):
            judged |= {(seen.session, seen.event): (ERROR if is_lesson else WARN, lesson) for seen in lesson.sightings}
    return judged


def _line(call: Event) -> _Line:
    failure = signature(call)
    ran = [failure.failed_step] if failure and failure.failed_step else reading.of_a_call(call).outer_steps
    program = next((step.program for step in ran if step.program != "cd"), call.tool)
    has_failed = failure or call.outcome == "failure"
    kind = "work" if failure and failure.nature == "work" else "noise" if has_failed else ""
    return (call.session, call.id), call.time, program, kind


def _undrained(book: Ledger) -> dict[str, list[Event]]:
    found = defaultdict(list)
    for event in (event for name in sorted(pending.sizes()) for event in intake.undrained(book, name)):
        if event.kind in ("start", "call", "answer") and not book.tombstones.bar_event(event):
            found[event.session].append(event)
    return found
