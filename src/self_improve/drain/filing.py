"""Decides which lessons get an entry and in which file, writes the files, and then tells the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from self_improve.drain import outgrown
from self_improve.drain.page import Page
from self_improve.learn.grouping import deserves_entry
from self_improve.recall.lost import Loss
from self_improve.store.disk import config, files, locks
from self_improve.store.entries import manual, workspace
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import EARLIER, Lesson, Sighting
from self_improve.store.ledger.verdicts import About, Verdicts
from self_improve.store.problem import Busy, Problem, Refused, raise_all


@dataclass
class Filed:
    new: list[Lesson] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Why some file could not be written. Its lessons wait in the ledger for the next drain."""

    def raise_problems(self) -> None:
        raise_all(self.problems)


def file_all(lessons: dict[str, Lesson], book: Ledger, attempts: int | None = None) -> Filed:
    stored, verdicts = book.lessons(), book.verdicts()
    outgrown.keep_the_approved(book, stored)
    aside = [stored.pop(key) for key, lesson in list(stored.items()) if not lesson.is_learned]
    kept = {key: lesson for key, lesson in lessons.items() if deserves_entry(lesson, verdicts)}
    for key in _unconfirmed(kept, [*stored.values(), *aside], verdicts):
        del kept[key]
    filed, stuck, heirs = Filed(), set(), _heirs(kept, stored)
    for file, (wanted, unwanted) in _by_file(kept, stored, _standing(aside, verdicts)).items():
        if not unwanted and all(lesson == stored.get(lesson.key) for lesson in wanted):
            continue
        if Workspace(Path(file).parent.parent).is_only_read:  # Its lessons go on counting in the ledger.
            for lesson in wanted:
                book.set_lesson(lesson)
            continue
        try:
            again = {it.key for it in wanted if _is_said_again(it, stored.get(it.key))}
            page = _write(Path(file), wanted, unwanted, heirs, book.entry_ids(), again, attempts)
        except (Problem, OSError) as error:
            filed.problems.append(_as_problem(error, file))
            stuck.add(file)
            continue
        earlier = list(filter(outgrown.is_earlier, unwanted))
        if not page and earlier and Path(file).exists():  # They wait for a run that may write there.
            stuck.add(file)
            continue
        for before, after in zip(wanted, page.lessons if page else wanted, strict=True):
            if after.written and not before.entry_id:
                filed.new.append(after)
            if after != stored.get(after.key):
                book.set_lesson(after)
        for old in earlier:
            outgrown.set_aside(book, stored.pop(old.key))
        for entry_id in page.retired if page else ():
            outgrown.note(book, entry_id)
    waiting = {key for key, old in stored.items() if old.file in stuck}
    for key in stored.keys() - lessons.keys() - waiting:
        book.drop_lesson(key)
    for key, candidate in lessons.items():
        if key not in kept and key not in waiting and candidate != stored.get(key):
            book.set_lesson(candidate)
    return filed


def _is_said_again(lesson: Lesson, old: Lesson | None) -> bool:
    """Whoever took its entry away, the user wants it now."""
    if not (old and old.written and len(lesson.sightings) > len(old.sightings)):
        return False
    last = lesson.sightings[-1]
    return last.source == "user" and not last.unattended and last.time > old.sightings[-1].time


def restore(book: Ledger, losses: Sequence[Loss]) -> None:
    """Writes these entries of one file again, under their ids."""
    file, keys = Path(losses[0].file), [loss.lesson_key for loss in losses if not loss.text]
    if copied := [loss.text for loss in losses if loss.text]:
        manual.put_back(file, copied)
    lessons = [lesson for key, lesson in book.lessons().items() if key in keys]
    page = _write(Path(lessons[0].file), lessons, [], {}, book.entry_ids(), set(keys), None) if lessons else None
    for lesson in page.lessons if page else ():
        book.set_lesson(lesson)


def _unconfirmed(kept: dict[str, Lesson], stored: list[Lesson], verdicts: Verdicts) -> list[str]:
    """With the setting `confirm`, those that would get a new entry without a yes. They stay candidates."""
    filed, settings = {old.key for old in stored if old.entry_id}, cache(config.values)
    new = [it for key, it in kept.items() if key not in filed and About.CANDIDATE.of(key) not in verdicts]
    new = [it for it in new if settings(it.best.project)["confirm"]]
    known = (
        {name for old in stored if old.entry_id for seen in old.sightings for name in _names(seen)} if new else set()
    )
    return [it.key for it in new if all(known.isdisjoint(_names(seen)) for seen in it.sightings)]


def _heirs(kept: dict[str, Lesson], stored: dict[str, Lesson]) -> dict[str, str]:
    """See `Page.heirs`."""
    judged = {seen.episode: it.best.summary for it in kept.values() if it.best.is_judged for seen in it.sightings}
    gone = ((key, seen.episode) for key, old in stored.items() if key not in kept for seen in old.sightings)
    return {key: judged[episode] for key, episode in gone if episode in judged} if judged else {}


def _standing(aside: list[Lesson], verdicts: Verdicts) -> list[Lesson]:
    """An earlier learner's, whose entries stayed."""
    retired = {subject.partition(":")[2] for subject in About.OUTGROWN.accepted_in(verdicts)} if aside else set()
    return [lesson for lesson in aside if lesson.key.startswith(EARLIER) and lesson.entry_id not in retired]


def _by_file(
    kept: dict[str, Lesson], stored: dict[str, Lesson], standing: list[Lesson]
) -> dict[str, tuple[list[Lesson], list[Lesson]]]:
    """The lessons that belong in each file, bound to their old entries, and those whose entries have to go."""
    orphans = [old for key, old in stored.items() if old.entry_id and key not in kept]
    heirlooms = {name: old for old in orphans for seen in old.sightings for name in _names(seen)}
    joined = {(seen.session, seen.event): old for old in standing for seen in old.sightings}
    by_file: dict[str, tuple[list[Lesson], list[Lesson]]] = {}
    for key, lesson in kept.items():
        old = stored.get(key)
        shared = (joined.get((seen.session, seen.event)) for seen in lesson.sightings)
        if not (old and old.entry_id) and (same := next(filter(None, shared), None)):
            old = replace(same, written={})  # It is evidence for that entry, and has no say in its words.
        elif not old or not old.entry_id:
            lesson.file = str(_workspace_for(lesson).file(lesson.best.kind))
            earlier = (heirlooms.get(name) for seen in lesson.sightings for name in _names(seen))
            old = next((old for old in earlier if old and old.file == lesson.file and old in orphans), None)
            if old:  # A late fix gave the failure another key. Its entry is amended, not replaced.
                orphans.remove(old)
        if old:
            lesson.file, lesson.entry_id, lesson.written = old.file, old.entry_id, dict(old.written)
        by_file.setdefault(lesson.file, ([], []))[0].append(lesson)
    for orphan in orphans:
        by_file.setdefault(orphan.file, ([], []))[1].append(orphan)
    return by_file


def _names(seen: Sighting) -> tuple[tuple[str, str], ...]:
    """A prompt that a hook reported gets its id later."""
    return (seen.session, seen.event), seen.episode


def _as_problem(error: Exception, file: str) -> Problem:
    if isinstance(error, Problem):
        return error
    return Refused(f"{file} could not be written ({error}). Nothing is lost: correct that, then run `drain`.")


def _workspace_for(lesson: Lesson) -> Workspace:
    project = Project(lesson.best.project, lesson.best.repo)
    if lesson.best.everywhere or all(seen.unattended for seen in lesson.sightings):
        return workspace.for_machine(project)
    return workspace.for_writing(project)


def _write(
    file: Path,
    lessons: list[Lesson],
    orphans: list[Lesson],
    heirs: dict[str, str],
    used_ids: set[str],
    returning: set[str],
    attempts: int | None,
) -> Page | None:
    """None if the file is left alone."""
    place, first = Workspace(file.parent.parent), [*lessons, *orphans][0]
    is_new = bool(returning) or not all(lesson.entry_id for lesson in lessons)
    newest = max((seen for lesson in [*lessons, *orphans] for seen in lesson.sightings), key=lambda seen: seen.time)
    if not (place.is_global or Project(first.best.project, first.best.repo).is_there):
        return None
    if not is_new and (not file.exists() or (newest.unattended and not place.is_global)):
        return None
    place.prepare()
    place.check_inside(file)
    dialect, is_tracked = config.values(first.best.project)["dialect"], place.is_linked or place.tracks(file)
    page = Page(file, first.best.kind, dialect, place.travels, is_tracked, used_ids)
    page.orphans, page.heirs, page.returning = orphans, heirs, returning

    def change(text: str) -> str:
        # Copies, since it runs again if an editor saves meanwhile.
        page.lessons = [replace(lesson, written=dict(lesson.written)) for lesson in lessons]
        return page.updated(text)

    try:
        with locks.workspace(place.directory, attempts):
            files.edit(file, change)
    except Busy as busy:
        raise Busy(f"{busy} The lessons wait in the ledger.") from None
    return page
