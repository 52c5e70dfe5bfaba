"""The entries of an earlier learner. Untouched junk is retired, and what the user edited or approved stays."""

from __future__ import annotations

from dataclasses import replace

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.store.entries import edits
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import EARLIER, Lesson
from self_improve.store.ledger.verdicts import About
from self_improve.text.shell.safety import is_unsafe

_NOTE = "judged again after an upgrade, and found to be no lesson of its own"


def is_earlier(lesson: Lesson) -> bool:
    return bool(lesson.entry_id) and lesson.is_learned and not lesson.best.reason


def set_aside(book: Ledger, lesson: Lesson) -> Lesson:
    """No drain changes it any more. It stays in the ledger, so that its entry keeps its evidence and its id."""
    book.drop_lesson(lesson.key)
    old = lesson.best
    quotes_output = old.kind == "error" and old.summary not in old.rule
    best = replace(old, quotes_output=quotes_output, is_unsafe=is_unsafe(old.fix))
    kept = replace(lesson, key=EARLIER + lesson.key, best=best)
    book.set_lesson(kept)
    return kept


def keep_the_approved(book: Ledger, stored: dict[str, Lesson]) -> None:
    """In their words too, since an approval is for the words."""
    earlier = list(filter(is_earlier, stored.values()))
    if not earlier:
        return
    verdicts, in_force = book.verdicts(), book.journal.in_force("rule", "guard", "skill")
    approved = {(it.proposal.entry_file, it.proposal.entry_id) for it in in_force if it.by == "user"}
    for old in earlier:
        accepted = (About.CANDIDATE.of(old.key), About.UNSAFE_ADVICE.of(digest(old.best.fix)))
        if (old.file, old.entry_id) in approved or any(map(verdicts.get, accepted)):
            kept = set_aside(book, stored.pop(old.key))
            stored[kept.key] = kept


def is_untouched(entry: Entry, lesson: Lesson) -> bool:
    """A promotion, a link or a count is our own doing."""
    written = lesson.written
    if not written or entry.is_muted or entry.status not in (written["status"], "promoted"):
        return False
    return edits.says(entry, written["summary"], written["fix"])


def retired(entry: Entry) -> str:
    return edits.with_status(entry, "discarded", f"{clock.day(clock.now())} {_NOTE}")


def was_retired(entry: Entry) -> bool:
    return entry.status == "discarded" and _NOTE in entry.get("status-note")


def note(book: Ledger, entry_id: str) -> None:
    """For the one notice that the user gets."""
    book.set_verdict(About.OUTGROWN.of(clock.day(clock.now()), entry_id), True)
