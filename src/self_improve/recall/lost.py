"""Lessons whose entries have gone from their file. Git takes them away too, so that need not be the user's word."""

from __future__ import annotations

import os
import re
from pathlib import Path

from self_improve.recall import catalog
from self_improve.store.disk import git
from self_improve.store.entries import markdown
from self_improve.store.entries.identity import FORMER_ID, name_of
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.verdicts import About, Subject

_ID = "[A-Z]+-[0-9][0-9A-Za-z-]+"


def subject_of(lesson: Lesson) -> Subject:
    return About.LOSS.of(name_of(lesson.file, lesson.entry_id))


def groups(book: Ledger, project: Project, found: catalog.Catalog) -> list[list[Lesson]]:
    """To decide on together: all those of a file that is gone, or else each by itself."""
    verdicts, by_file = book.verdicts(), dict[str, list[Lesson]]()
    taken_back = {(it.proposal.entry_file, it.proposal.entry_id) for it in book.journal.in_force("retraction")}
    for lesson in found.unmatched:
        is_open = subject_of(lesson) not in verdicts and (lesson.file, lesson.entry_id) not in taken_back
        if is_open and lesson.written and lesson.is_learned and lesson.applies_in(project.origin):
            by_file.setdefault(lesson.file, []).append(lesson)
    lost = [(file, _lost(Path(file), lessons)) for file, lessons in by_file.items()]
    whole = [lessons for file, lessons in lost if lessons and not os.path.exists(file)]
    return whole + [[it] for file, lessons in lost if os.path.exists(file) for it in lessons]


def _lost(file: Path, lessons: list[Lesson]) -> list[Lesson]:
    place = Workspace(file.parent.parent)
    if not place.travels:  # Only the user takes an entry out of such a file.
        return [] if file.exists() else lessons
    entries = markdown.load(file).entries
    names = {it.get(field) for it in entries for field in (FORMER_ID, "pattern-key")} - {""}
    lessons = [it for it in lessons if names.isdisjoint((it.entry_id, it.written.get("Pattern-Key")))]
    if not lessons:
        return []
    branches = (git.ask(place.base, "for-each-ref", "--format=%(objectname)", "refs/heads") or b"").decode().split()
    here = _ids_in(place, file, ["HEAD"])
    # One that is on another branch comes back with it. One that is still committed here was deleted by hand.
    safe = _ids_in(place, file, branches) - here | (here | _edited_out(place, file) if file.exists() else set())
    return [it for it in lessons if it.entry_id not in safe]


def _edited_out(place: Workspace, file: Path) -> set[str]:
    """By a commit of this branch. A merge shows no change here, so what one dropped is still offered."""
    changes = git.ask(place.base, "log", "-p", "-n200", "--format=", "--no-ext-diff", "--no-color", "--", str(file))
    return set(re.findall(rf"(?m)^-#+ \[?({_ID})", (changes or b"").decode(errors="replace")))


def _ids_in(place: Workspace, file: Path, commits: list[str]) -> set[str]:
    asked = ("grep", "-h", "-o", "-E", _ID, *commits[:200], "--", str(file))
    return set((git.ask(place.base, *asked) or b"").decode(errors="replace").split()) if commits else set()
