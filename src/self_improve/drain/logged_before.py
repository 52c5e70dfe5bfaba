"""A lesson from a failed call gets no entry of its own if the user has logged the same. It counts for that entry."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from self_improve.learn.sighting_groups import deserves_entry
from self_improve.recall import catalog, logged_again
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Lesson
from self_improve.store.ledger.requests import Merge, Reword


def join(book: Ledger) -> None:
    """Changes only the ledger. The entry keeps the user's words, and the lesson keeps what the rules know."""
    flags = book.flags()
    unfiled = [lesson for lesson in book.lessons.due() if lesson.words.kind == "error" and not lesson.entry_id]
    new = [lesson for lesson in unfiled if lesson.evidence and deserves_entry(lesson, flags)]
    logged = _logged(book) if new else []
    for lesson in new:
        known = next((known for known in logged if _is_the_entry_of(known, lesson)), None)
        if known and known.record:
            logged.remove(known)
            book.lessons.set_entry(replace(lesson, file=known.record.file, entry_id=known.entry.id))
            book.lessons.apply(Reword(lesson.id, lesson.words, Author.USER))
            book.lessons.apply(Merge(known.record.id, into=lesson.id))


def _logged(book: Ledger) -> list[KnownEntry]:
    """The entries that the user logged here, and that stand for no learned lesson yet."""
    rows = {lesson.id: lesson for lesson in book.lessons.vouched() if not (lesson.is_learned or lesson.written)}
    places = [Workspace(base) for base in sorted({Path(lesson.file).parent.parent for lesson in rows.values()})]
    found = catalog.load(places, book=book, forgiving=True).known if places else []
    return [known for known in found if known.record and known.record.id in rows and known.is_standing]


def _is_the_entry_of(known: KnownEntry, lesson: Lesson) -> bool:
    """It must hold wherever the lesson does, and for as long."""
    entry, words = known.entry, lesson.words
    if not logged_again.tells_what_was_learned(entry.summary, entry.fix, words):
        return False
    is_narrower = entry.get("paths") or entry.get("expires") or (words.everywhere and known.project_name)
    return known.is_live and not is_narrower and known.applies_in(Project(words.project, words.repo))
