"""Keeps each lesson with its entry, also when a merge has renumbered that or put a teammate's in its place."""

from __future__ import annotations

from self_improve.learn import entry_values
from self_improve.store.entries import edits
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.identity import EntryFinder, first_id, is_namesake
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.requests import Merge


def follow(lesson: Lesson, finder: EntryFinder) -> bool:
    """Returns whether it moved. One whose id has gone to another lesson is left with none, and is filed again."""
    if not (lesson.written or lesson.words.key):  # It has only its id to go by.
        return False
    key = lesson.written.get("Pattern-Key") or entry_values.pattern_key(lesson.words)
    entry, holder = finder.find(lesson.entry_id, key), finder.by_id.get(lesson.entry_id)
    if entry and entry is holder and is_namesake(entry, lesson.written):
        lesson.entry_id, lesson.written, lesson.is_vouched = "", {}, False
        return True
    if not entry or entry.id == lesson.entry_id:
        return False
    if first_id(entry) != lesson.entry_id:  # Other words than ours are a teammate's, and must not promote themselves.
        values = entry_values.values(lesson)
        lesson.written = values if edits.says(entry, values["summary"], values["fix"]) else {}
        lesson.is_vouched = False
    lesson.entry_id = entry.id
    return True


def store(book: Ledger, lesson: Lesson, entry: Entry | None) -> bool:
    """Notes a lesson's entry. If another lesson has that too, they become one, and this returns True."""
    book.lessons.set_entry(lesson)
    if not entry or not book.lessons.find(lesson.id):  # It may just have been merged into another.
        return False
    holders = book.lessons.of_entry(lesson.file, lesson.entry_id)
    others = [other for other in holders if other.id != lesson.id and not is_namesake(entry, other.written)]
    if not others:
        return False
    staying, ending = (lesson, others[0]) if lesson.written and not others[0].written else (others[0], lesson)
    book.lessons.apply(Merge(ending.id, into=staying.id))
    return True
