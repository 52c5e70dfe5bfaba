"""From pending logs to entries. It may be killed at any instruction: the next drain ends in the same state."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from self_improve.drain import entry_files, intake, project_moves, rotation
from self_improve.drain.entry_files import Filed
from self_improve.drain.workers import Workers
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.learn import earlier, failures, repair_dry_run, sighting_groups, statements, trials
from self_improve.learn.calls import calls_of
from self_improve.learn.findings import CRASHED, Findings
from self_improve.learn.update import update_lessons
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson, Trial
from self_improve.store.ledger.sighting import Sighting
from self_improve.store.state import faults, index, pending, profiles, repairs
from self_improve.store.state.seen import Seen
from self_improve.text.failures import signature
from self_improve.text.repairs.kinds.table import PATTERNS

VERSION = signature.VERSION
"""Sessions that an older learner went through are learned again."""


@dataclass
class Drained:
    events: int = 0
    sizes: dict[str, int] = field(default_factory=dict)
    """Of the logs, as far as they were read."""
    filed: Filed = field(default_factory=Filed)


def drain(attempts: int | None = None) -> Drained:
    """Hold the writer's lock."""
    profiles.note()
    for mark in pending.overtaken():
        pending.append(mark)
    promising, sizes = pending.all_promising(), pending.sizes()
    with ledger.writing() as book:
        done = Drained()
        for name, size in sorted(sizes.items()):
            added, last = intake.from_pending(book, name, size)
            done.events += added
            if last:
                book.set_due(last.project, not last.unattended)
            book.commit()
        if project_moves.follow(book):
            commit_learned(book)
        for session in book.unlearned(VERSION) if repairs.may_be_on() else ():
            _count_patterns(book, session)
        done.filed = settle(book, attempts)
        for name in intake.sweep(book):
            sizes.pop(name, None)
    done.sizes = sizes
    pending.clear_promising(promising)
    return done


def _count_patterns(book: Ledger, session: str) -> None:
    """Logs the calls that a prepared zsh has saved."""
    if PATTERNS not in Seen(session).all("prepared"):
        return
    counted = {line.call for line in repairs.logged() if line.name == PATTERNS}
    for call in repair_dry_run.passed_on_by_zsh(calls_of(ledger.decoded(book.records(session)))):
        if digest(call.id) not in counted:
            repairs.log("made", Project(call.project).ids[0], PATTERNS, call.id)


def learn(book: Ledger, workers: Workers) -> None:
    """From the sessions with new events to their sightings, and from those to the lessons. It writes no entry."""
    book.archive.drop_what_is_forgotten()
    if book.finish_migration("sightings_without_reasons"):
        book.sightings.revise_archived(earlier.with_a_reason)
    sessions = book.unlearned(VERSION)
    for session, found in zip(sessions, workers.map(_findings, map(book.records, sessions)), strict=True):
        _store(book, session, *found)
    update_lessons(book)
    if sessions:
        _try_fixes(book, sessions, workers)


def _try_fixes(book: Ledger, sessions: list[str], workers: Workers) -> None:
    texts = map(book.commands, sessions)
    concerned = trials.concerned(book.lessons.all(with_evidence=False), texts)
    watched = trials.watches(list(book.lessons.by_ids(concerned).values()), book.flags())
    if not watched:
        return
    tried = workers.map(partial(_tried, watched), map(book.records, sessions))
    for session, results in zip(sessions, tried, strict=True):
        book.lessons.set_trials(session, results)


def _findings(records: list[str]) -> tuple[Findings, set[tuple[str, str]]]:
    """With the days on which the session worked, each with its project's name."""
    events = ledger.decoded(records)
    try:
        found = failures.findings(events)
        statements.add_findings(events, found)
        days = {(event.project, clock.day(event.time)) for event in events}
    except Exception as error:  # Outside any one case. It must not stop every later drain.
        found, days = Findings(reasons={event.id: CRASHED for event in events}), set()
        found.note_crash(events[0], error)
    return found, {(Project(project).name, day) for project, day in days if project}


def _store(book: Ledger, session: str, found: Findings, days: set[tuple[str, str]]) -> None:
    for fault in found.faults:
        faults.log("drain", fault)
    crashed = {event for event, reason in found.reasons.items() if reason == CRASHED}
    before = book.sightings.of_session(session)
    now = found.sightings + [seen for seen in before if seen.event in crashed]
    book.sightings.set_of_session(session, now)
    if _repairs_of(before) != _repairs_of(now):  # The hooks need these even where no lesson changes.
        book.lessons.has_changed = True
    book.set_learned(session, VERSION)
    book.set_reasons(session, found.reasons)
    book.add_workdays(days)


def _repairs_of(sightings: list[Sighting]) -> set[str]:
    return {repr(seen.repairs) for seen in sightings if seen.repairs}


def _tried(watched: list[trials.Watch], records: list[str]) -> list[tuple[int, Trial]]:
    events = ledger.decoded(records)
    try:
        return trials.of_session(watched, events)
    except Exception as error:  # One odd session must not stop every later drain.
        faults.log("drain", f"no fix was tried in session {events[0].session}: {type(error).__name__}: {error}")
        return []


def settle(book: Ledger, attempts: int | None = None, workers: Workers | None = None) -> Filed:
    """Learns from what is new, and writes the entries of all lessons that are due, whoever has changed them."""
    learn(book, workers or Workers())
    _commit(book)
    filed = entry_files.file_all(book, attempts)
    _commit(book)
    rotation.rotate(book, VERSION)
    return filed


def refresh(book: Ledger, workers: Workers | None = None) -> list[Lesson]:
    """For a dry run on a scratch ledger. Brings the lessons up to date, and returns those that would get an entry."""
    learn(book, workers or Workers())
    flags = book.flags()
    return [lesson for lesson in book.lessons.candidates() if sighting_groups.deserves_entry(lesson, flags)]


def _commit(book: Ledger) -> None:
    if book.lessons.has_changed:
        commit_learned(book)
    else:
        book.commit()


def commit_learned(book: Ledger) -> None:
    """The indexes are told before the commit in case of a kill, and after it for a hook that came between."""
    index.invalidate_all()
    book.commit()
    index.invalidate_all()
    book.lessons.has_changed = False
