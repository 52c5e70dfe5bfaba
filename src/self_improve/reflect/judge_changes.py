"""Brings entries and rules in line with the judge's answers. Hold the writer's lock."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from self_improve.drain import backfill, drain, intake
from self_improve.events import clock
from self_improve.judge import line_questions
from self_improve.judge.answer_checker import AnswerChecker, Checked
from self_improve.judge.answers import Answers
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import retractions, run
from self_improve.reflect.reflection import Reflection
from self_improve.store.entries import edits, manual, workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson

_NOTE = "the judge retired it"


@dataclass
class Applied:
    lessons: dict[int, Lesson] = field(default_factory=dict)
    """Those that were added, joined or reworded, by id."""
    retired: list[tuple[KnownEntry, str]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    reviewed: list[tuple[str, str]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """See `Checked`."""

    def add(self, more: Applied) -> None:
        self.lessons |= more.lessons
        self.retired += more.retired
        self.refused += more.refused
        self.unknown += more.unknown
        self.reviewed += more.reviewed
        self.lines += more.lines


def catch_up(book: Ledger, is_wanted: Callable[[str], bool]) -> None:
    """Puts all that the judge could be asked about in those projects into the ledger, a scratch one too."""
    intake.from_all_pending(book)
    for part in backfill.unread_words(book, is_wanted):
        intake.store(book, part)


def of_a_reader(book: Ledger, answers: Answers, project: Project) -> Applied:
    """The answers to `judge --questions`, which covered this project as far as the episode that they name."""
    catch_up(book, project.root.__eq__)
    drain.settle(book).raise_problems()
    unread = [unread for unread in book.judge_progress.unread() if unread.project == project.root]
    checker = AnswerChecker(book, project, [waiting.session for waiting in unread])
    checked, mark = checker.apply(answers), About.ANSWER.of("through", answers.through)
    if mark not in book.flags() and answers.through != "checks":
        book.set_flag(line_questions.this_week(project.root), True)
    for last in checker.episodes.find({} if mark in book.flags() else {answers.through: ""}):
        for waiting in unread:
            book.judge_progress.note_read(waiting.session, min(waiting.last, last.event.time))
        for subject in (mark, *checked.for_good):
            book.set_flag(subject, True)
    return carry_out(book, checked, project, attended=True)


def carry_out(book: Ledger, checked: Checked, project: Project, attended: bool) -> Applied:
    """Writes the entries of the lessons that the answers have changed, retires others, and lets the rules follow."""
    drain.settle(book).raise_problems()
    entries = {(str(known.entry.file), known.entry.id): known for known in _entries(book, project, checked)}
    applied = Applied({}, [], checked.refused, checked.unknown, checked.reviewed, checked.lines)
    for lesson in _as_they_are_now(book, checked):
        applied.lessons[lesson.id] = lesson
        if known := entries.pop((lesson.file, lesson.entry_id), None):  # What one answer keeps, no other retires.
            _keep(lesson, known, attended)
    for old, why, mark in checked.retired:
        known = entries.get((str(old.entry.file), old.entry.id))
        if known and _may_write(known, attended):
            if mark in checked.taken_back:
                retractions.take_back(Reflection(book, project, attended), known, checked.taken_back[mark])
            else:
                _set_status(known, "revoked" if old.is_judged else "discarded", f"{_NOTE}: {why}".rstrip(": "))
            applied.retired.append((old, why))
        book.set_flag(mark, True)
    run.reflect(book, project, attended)
    drain.commit_learned(book)
    return applied


def _as_they_are_now(book: Ledger, checked: Checked) -> Iterator[Lesson]:
    """The drain may have merged a lesson into another, which then has its citation."""
    for number, citation in checked.lessons.items():
        if lesson := book.lessons.find(number):
            yield lesson
        else:
            yield from (other for other in book.lessons.of_session(citation.session) if citation in other.evidence)


def _keep(lesson: Lesson, known: KnownEntry, attended: bool) -> None:
    if not lesson.words.summary:  # Somebody wrote the entry, and its words are only there.
        lesson.words = replace(lesson.words, summary=known.entry.summary, fix=known.entry.fix)
    if _returns(known) and _may_write(known, attended):
        _set_status(known, "resolved", "the judge found it to be a lesson after all")


def _may_write(known: KnownEntry, attended: bool) -> bool:
    return known.workspace.is_global or (attended and not known.workspace.is_only_read)


def _entries(book: Ledger, project: Project, checked: Checked) -> list[KnownEntry]:
    places = dict.fromkeys([*workspace.for_reading(project), *(known.workspace for known, _, _ in checked.retired)])
    return catalog.load(list(places), book=book).known


def _returns(known: KnownEntry) -> bool:
    """What stopped being true needs evidence from after that. What the user retired stays so."""
    note = known.entry.get("status-note")
    is_seen_since = bool(known.evidence) and clock.day(known.evidence[-1].time) > note[:10]
    return _NOTE in note and (known.entry.status == "discarded" or (known.entry.status == "revoked" and is_seen_since))


def _set_status(known: KnownEntry, status: str, note: str) -> None:
    manual.edit(known.entry, partial(edits.with_status, status=status, note=f"{clock.day(clock.now())} {note}"))
