"""Keeps a lesson bound to its entry when a merge has renumbered that, or put a teammate's in its place."""

from __future__ import annotations

from self_improve.learn import wording
from self_improve.store.entries import edits
from self_improve.store.entries.identity import Trail, first_id
from self_improve.store.ledger.lesson import Lesson


def follow(lesson: Lesson, trail: Trail) -> bool:
    """Returns whether it moved."""
    entry = trail.find(lesson.entry_id, lesson.written.get("Pattern-Key") or wording.pattern_key(lesson))
    if not entry or entry.id == lesson.entry_id:
        return False
    if first_id(entry) != lesson.entry_id:  # Other words than ours are a teammate's, and must not promote themselves.
        values = wording.values(lesson)
        lesson.written = values if edits.says(entry, values["summary"], values["fix"]) else {}
    lesson.entry_id = entry.id
    return True
