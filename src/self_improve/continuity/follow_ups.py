"""Decisions that are old enough to ask how they turned out."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.recall.review_questions import Question
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger

_FROM, _UNTIL = 7 * clock.DAY, 60 * clock.DAY


def questions(book: Ledger, project: str) -> list[Question]:
    now, answered = clock.now(), book.flags()
    due = {
        About.FOLLOW_UP.of(digest(f"{project} {note.text}")): note
        for note in book.notes(since=now - _UNTIL)
        if note.cue == "decision" and note.origin == project and now - note.time > _FROM
    }
    return [
        Question(key, "follow-up", note.text, "", f"Decided on {clock.day(note.time)}. Accept it if it has held up.", 0)
        for key, note in due.items()
        if key not in answered
    ]
