"""From pending logs to entries. It may be killed at any instruction: the next drain ends in the same state."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

from self_improve.drain import filing, intake, moving, rotation
from self_improve.drain.filing import Filed
from self_improve.drain.workers import Workers
from self_improve.events import clock
from self_improve.learn import earlier, failures, grouping, rulings, statements, trials
from self_improve.learn.judged import CRASHED, Judged
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson, Trial
from self_improve.store.state import faults, index, pending, profiles
from self_improve.text.failures import signature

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
        if moving.follow(book):
            commit_learned(book)
        done.filed = settle(book, attempts)
        for name in intake.sweep(book):
            sizes.pop(name, None)
    done.sizes = sizes
    pending.clear_promising(promising)
    return done


def learn(book: Ledger, workers: Workers) -> dict[str, Lesson]:
    book.archive.drop_what_is_forgotten()
    book.archive.judge_again(earlier.judged_again)
    sessions = book.unlearned(VERSION)
    for session, found in zip(sessions, workers.map(_judged, map(book.records, sessions)), strict=True):
        _store(book, session, *found)
    verdicts = book.verdicts()
    lessons = rulings.applied(grouping.lessons(book.sightings()), book.rulings.sightings(), verdicts)
    watched = trials.watches(lessons, verdicts)
    tried = workers.map(partial(_tried, watched), map(book.records, sessions)) if watched else ()
    for session, results in zip(sessions, tried, strict=False):
        book.set_trials(session, results)
    for key, trial in book.trials():
        if key in lessons:
            lessons[key].trials.append(trial)
    return lessons


def _judged(records: list[str]) -> tuple[Judged, set[tuple[str, str]]]:
    """With the days on which the session worked, each with its project's name."""
    events = ledger.decoded(records)
    try:
        judged = failures.judge(events)
        statements.judge(events, judged)
        days = {(event.project, clock.day(event.time)) for event in events}
    except Exception as error:  # Outside any one case. It must not stop every later drain.
        judged, days = Judged(reasons={event.id: CRASHED for event in events}), set()
        judged.note_crash(events[0], error)
    return judged, {(Project(project).name, day) for project, day in days if project}


def _store(book: Ledger, session: str, judged: Judged, days: set[tuple[str, str]]) -> None:
    for fault in judged.faults:
        faults.log("drain", fault)
    crashed = {event for event, reason in judged.reasons.items() if reason == CRASHED}
    as_before = [seen for seen in book.sightings_of(session) if seen.event in crashed] if crashed else []
    book.set_sightings(session, judged.sightings + as_before, VERSION)
    book.set_reasons(session, judged.reasons)
    book.add_workdays(days)


def _tried(watched: list[trials.Watch], records: list[str]) -> list[tuple[str, Trial]]:
    events = ledger.decoded(records)
    try:
        return trials.of_session(watched, events)
    except Exception as error:  # One odd session must not stop every later drain.
        faults.log("drain", f"no fix was tried in session {events[0].session}: {type(error).__name__}: {error}")
        return []


def settle(book: Ledger, attempts: int | None = None, workers: Workers | None = None) -> Filed:
    lessons = learn(book, workers or Workers())
    book.commit()
    changes = book.changes
    filed = filing.file_all(lessons, book, attempts)
    if book.changes != changes:
        commit_learned(book)
    rotation.rotate(book, lessons, VERSION)
    return filed


def refresh(book: Ledger, workers: Workers | None = None) -> list[Lesson]:
    """For a dry run on a scratch ledger. Brings the lessons up to date, and returns those that would get an entry."""
    stored, verdicts, unfiled = book.lessons(), book.verdicts(), []
    for key, lesson in learn(book, workers or Workers()).items():
        if key in stored and stored[key].entry_id:
            book.set_lesson(replace(stored[key], sightings=lesson.sightings, trials=lesson.trials))
        elif grouping.deserves_entry(lesson, verdicts):
            unfiled.append(lesson)
    return unfiled


def commit_learned(book: Ledger) -> None:
    """The indexes are told before the commit in case of a kill, and after it for a hook that came between."""
    index.invalidate_all()
    book.commit()
    index.invalidate_all()
