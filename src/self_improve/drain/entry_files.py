"""Decides which of the lessons that are due get an entry, writes their files, and then tells the ledger."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from self_improve.drain import entry_ids, logged_before
from self_improve.drain.page import Page
from self_improve.events import clock
from self_improve.learn import destination
from self_improve.learn.sighting_groups import deserves_entry
from self_improve.recall.lost import Loss
from self_improve.store.disk import config, files, locks
from self_improve.store.entries import manual
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Lesson
from self_improve.store.ledger.requests import Reword
from self_improve.store.problem import Busy, Problem, Refused, raise_all


@dataclass
class Filed:
    new: list[Lesson] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Why some file could not be written. Its lessons stay due for the next drain."""

    def raise_problems(self) -> None:
        raise_all(self.problems)


@dataclass
class _Work:
    """What is to be done in one file."""

    wanted: list[Lesson] = field(default_factory=list)
    unwanted: list[Lesson] = field(default_factory=list)
    """Their entries have to go."""
    returning: set[int] = field(default_factory=set)
    """The lessons that get their entries back, should those be gone."""

    @property
    def lessons(self) -> list[Lesson]:
        return [*self.wanted, *self.unwanted]

    def add(self, lesson: Lesson, is_deserving: bool) -> None:
        is_the_users = lesson.author is Author.USER or lesson.is_vouched
        if lesson.ending or not (is_deserving or is_the_users):
            self.unwanted.append(lesson)
            return
        self.wanted.append(lesson)
        if _is_said_again(lesson):
            self.returning.add(lesson.id)


def file_all(book: Ledger, attempts: int | None = None) -> Filed:
    filed = Filed()
    logged_before.join(book)
    for file, work in _work_by_file(book).items():
        try:
            while _file(book, Path(file), work, filed, attempts):  # The lesson that stayed has more evidence now.
                work = _work_by_file(book)[file]
        except Problem as problem:
            filed.problems.append(problem)
        except OSError as error:
            cause = f"{file} could not be written ({error})."
            filed.problems.append(Refused(f"{cause} Nothing is lost: correct that, then run `drain`."))
    return filed


def restore(book: Ledger, losses: Sequence[Loss]) -> None:
    """Writes these entries of one file again, under their ids."""
    file = Path(losses[0].file)
    if copied := [loss.text for loss in losses if loss.text]:
        manual.put_back(file, copied)
    lessons = book.lessons.by_ids([loss.lesson for loss in losses if not loss.text])
    _file(book, file, _Work(list(lessons.values()), returning=set(lessons)), Filed(), None)


def _work_by_file(book: Ledger) -> dict[str, _Work]:
    by_file: dict[str, _Work] = defaultdict(_Work)
    flags, settings = book.flags(), cache(config.values)
    for lesson in book.lessons.due():
        is_deserving = deserves_entry(lesson, flags)
        if not lesson.ending and not (lesson.evidence and (lesson.entry_id or is_deserving)):
            book.lessons.set_filed(lesson.id)  # There is nothing to write.
            continue
        if not lesson.entry_id:
            if settings(lesson.words.project)["confirm"] and About.CANDIDATE.of(lesson.key) not in flags:
                continue
            lesson.file = destination.file_for(lesson.words, lesson.evidence)
        if _is_within_reach(lesson):
            by_file[lesson.file].add(lesson, is_deserving)
    return by_file


def _is_within_reach(lesson: Lesson) -> bool:
    """Where its file is not, a lesson goes on counting in the ledger, and stays due."""
    place, words = Workspace(Path(lesson.file).parent.parent), lesson.words
    if place.is_global:
        return True
    if words.everywhere or not words.project:
        return place.base.is_dir()
    return Project(words.project, words.repo).is_there


def _is_said_again(lesson: Lesson) -> bool:
    """Whoever took its entry away, the user wants it now. What the judge cites may be from before it went."""
    last = lesson.evidence[-1]
    is_new = bool(lesson.written) and last.time > lesson.filed_until
    return is_new and last.found_by == "rules" and last.source == "user" and not last.unattended


def _file(book: Ledger, file: Path, work: _Work, filed: Filed, attempts: int | None) -> bool:
    """Returns whether two lessons were found to be one."""
    if not _may_write(file, work):
        return False
    page = None
    if file.exists() or _adds_an_entry(work):  # Otherwise the user has deleted it, and what is deleted stays so.
        page = _write(book, file, work, attempts)
        pairs = zip(work.wanted, page.lessons, strict=True)
        filed.new += [after for before, after in pairs if after.written and not before.entry_id]
    for lesson in work.unwanted:
        _note_taken_away(book, lesson, page)
    return _note_written(book, page.lessons if page else work.wanted, page)


def _note_written(book: Ledger, lessons: list[Lesson], page: Page | None) -> bool:
    """Returns whether two lessons were found to be one."""
    for lesson in lessons:
        lesson.filed_until = lesson.evidence[-1].time
        book.lessons.set_filed(lesson.id)
    has_merged = False
    for lesson in sorted(lessons, key=lambda lesson: not lesson.written):
        has_merged |= entry_ids.store(book, lesson, page.entry(lesson.entry_id) if page else None)
    return has_merged


def _adds_an_entry(work: _Work) -> bool:
    return bool(work.returning) or not all(lesson.entry_id for lesson in work.wanted)


def _may_write(file: Path, work: _Work) -> bool:
    """In a checkout, an unattended run changes no entry. The lessons stay due."""
    place = Workspace(file.parent.parent)
    if not work.lessons or place.is_only_read:
        return False
    evidence = [item for lesson in work.lessons for item in lesson.evidence]
    is_unattended = bool(evidence) and max(evidence, key=lambda item: item.time).unattended
    return place.is_global or _adds_an_entry(work) or not is_unattended


def _note_taken_away(book: Ledger, lesson: Lesson, page: Page | None) -> None:
    if page and lesson.entry_id in page.discarded:  # For the one notice that the user gets.
        book.set_flag(About.OUTGROWN.of(clock.day(clock.now()), lesson.entry_id), True)
    if lesson.ending == "outgrown" or lesson.is_vouched:  # Its entry stays, and is still from this machine.
        book.lessons.set_entry(replace(lesson, ending=""))
        book.lessons.apply(Reword(lesson.id, lesson.words, Author.USER))
        book.lessons.set_filed(lesson.id)
    elif lesson.ending:
        book.lessons.drop(lesson.id)
    else:  # It is a candidate again.
        book.lessons.set_entry(replace(lesson, file="", entry_id="", written={}))
        book.lessons.set_filed(lesson.id)


def _write(book: Ledger, file: Path, work: _Work, attempts: int | None) -> Page:
    place = Workspace(file.parent.parent)
    place.prepare()
    place.check_inside(file)
    kind = next(kind for kind in FILES if place.file(kind) == file)
    dialect = config.values(work.lessons[-1].words.project or str(place.base))["dialect"]
    is_tracked = place.is_linked or place.tracks(file)
    page = Page(file, kind, dialect, place.travels, is_tracked, book.lessons.entry_ids())
    page.unwanted, page.returning = work.unwanted, work.returning
    successors = book.lessons.by_ids({lesson.successor for lesson in work.unwanted})
    page.joined_to = {number: lesson.words.summary for number, lesson in successors.items() if lesson.is_judged}

    def change(text: str) -> str:
        # Copies, since it runs again if an editor saves meanwhile.
        page.lessons = [replace(lesson, written=dict(lesson.written)) for lesson in work.wanted]
        return page.updated(text)

    try:
        with locks.workspace(place.directory, attempts):
            files.edit(file, change)
    except Busy as busy:
        raise Busy(f"{busy} The lessons wait in the ledger.") from None
    return page
