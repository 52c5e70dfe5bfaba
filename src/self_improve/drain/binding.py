"""Keeps a lesson bound to its entry when a merge has renumbered that, or put a teammate's in its place."""

from __future__ import annotations

from self_improve.learn import wording
from self_improve.store.entries import edits
from self_improve.store.entries.identity import Trail, first_id, is_namesake
from self_improve.store.ledger.lesson import Lesson


def follow(lesson: Lesson, trail: Trail) -> bool:
    """Returns whether it moved. One whose id has gone to another lesson is left with none, and is filed again."""
    key = lesson.written.get("Pattern-Key") or wording.pattern_key(lesson)
    entry, holder = trail.find(lesson.entry_id, key), trail.by_id.get(lesson.entry_id)
    if entry and entry is holder and is_namesake(entry, lesson.written):
        lesson.entry_id, lesson.written = "", {}
        return True
    if not entry or entry.id == lesson.entry_id:
        return False
    if first_id(entry) != lesson.entry_id:  # Other words than ours are a teammate's, and must not promote themselves.
        values = wording.values(lesson)
        lesson.written = values if edits.says(entry, values["summary"], values["fix"]) else {}
    lesson.entry_id = entry.id
    return True
