"""Entries that have gone from their file. Git, a sync tool or a stale editor may have taken them, and not the user."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from self_improve.events import clock
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.disk import git
from self_improve.store.entries import markdown, sync_copies
from self_improve.store.entries.identity import FORMER_ID, name_of
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.copies import Copy, digest_of
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger

_ID = "[A-Z]+-[0-9][0-9A-Za-z-]+"


@dataclass(frozen=True)
class Loss:
    """An entry that can be written again: from its copy if it has one, and otherwise from its lesson."""

    file: str
    entry_id: str
    summary: str
    fix: str
    pattern_key: str
    text: str = ""
    lesson: int = 0

    @property
    def subject(self) -> Subject:
        return About.LOSS.of(name_of(self.file, self.entry_id))


def keep_track(book: Ledger, found: catalog.Catalog) -> None:
    """Notes which entries each file has now, and how the others went. Hold the writer's lock."""
    for document in found.documents:
        present = [known for known in found.known if known.entry.file == document.file and not known.is_forgotten]
        present = list({known.entry.id: known for known in present}.values())
        copies = book.copies.of(document.file)
        # Beside a sync tool's copy, what is missing may only be on the other side of the conflict.
        if document.file.exists() and not sync_copies.beside(document.file):
            _note_what_went(book, document.file, present, copies)
        committed = cache(partial(_ids_in, Workspace(document.file.parent.parent), document.file, ["HEAD"]))
        for known in present:
            copy = copies.get(known.entry.id)
            if not copy or copy.presence != "there" or copy.digest != digest_of(known.entry):
                book.copies.put(known.entry, bool(copy and copy.text) or _needs_a_copy(known, committed))


def _note_what_went(book: Ledger, file: Path, present: list[KnownEntry], copies: dict[str, Copy]) -> None:
    """A stale buffer lacks the newest entries, and is saved for the sake of some other change."""
    ids = {known.entry.id for known in present}
    were_there = [name for name, copy in copies.items() if copy.presence == "there"]
    gone = [name for name in were_there if name not in ids]
    if not gone:
        return
    is_edited = any(
        copies[known.entry.id].digest != digest_of(known.entry) if known.entry.id in copies else not known.was_ours
        for known in present
    )
    is_stale = is_edited and gone == were_there[-len(gone) :]
    for name in gone:
        book.copies.set_presence(file, name, "overwritten" if is_stale else "gone")


def _needs_a_copy(known: KnownEntry, committed: Callable[[], set[str]]) -> bool:
    """It is from this machine, and its lesson, if it has one, does not have its words."""
    if known.lesson and known.lesson.is_learned:
        return not known.is_as_written and known.is_ours
    if known.was_ours or not known.workspace.travels:
        return True
    return not known.workspace.is_linked and known.entry.id not in committed()


def groups(book: Ledger, project: Project, found: catalog.Catalog) -> list[list[Loss]]:
    """To decide on together: all those of a file that is gone, or else each by itself."""
    flags, together = book.flags(), list[list[Loss]]()
    taken_back = {
        (change.proposal.entry_file, change.proposal.entry_id) for change in book.journal.in_force("retraction")
    }
    for document in found.documents:
        copies = book.copies.of(document.file)
        missing = _missing(project, found, document, copies)
        undecided = [
            loss for loss in missing if loss.subject not in flags and (loss.file, loss.entry_id) not in taken_back
        ]
        if losses := undecided and _not_deleted(document, undecided, copies):
            together += [[loss] for loss in losses] if document.file.exists() else [losses]
    return together


def _missing(
    project: Project, found: catalog.Catalog, document: markdown.Document, copies: dict[str, Copy]
) -> list[Loss]:
    file, ids, losses = str(document.file), {entry.id for entry in document.entries}, dict[str, Loss]()
    for lesson in found.unmatched:
        if (
            lesson.file == file
            and lesson.written
            and lesson.is_learned
            and not lesson.ending
            and lesson.applies_in(project.origin)
        ):
            words, key = (lesson.words.summary, lesson.words.fix), lesson.written.get("Pattern-Key", "")
            losses[lesson.entry_id] = Loss(file, lesson.entry_id, *words, key, lesson=lesson.id)
    place = Workspace(document.file.parent.parent)
    for copy in (copy for copy in copies.values() if copy.text and copy.id not in ids):
        for entry in markdown.parse(copy.text, document.file).entries[:1]:
            if copy.id in losses or KnownEntry(entry, place, None, clock.today(), {}).applies_in(project):
                losses[copy.id] = Loss(file, copy.id, entry.summary, entry.fix, entry.get("pattern-key"), copy.text)
    return list(losses.values())


def _not_deleted(document: markdown.Document, losses: list[Loss], copies: dict[str, Copy]) -> list[Loss]:
    """Without those that the user plainly took out, and those that are somewhere else."""
    file, place = document.file, Workspace(document.file.parent.parent)
    overwritten = {name for name, copy in copies.items() if copy.presence == "overwritten"}
    if not place.travels:
        return [loss for loss in losses if loss.entry_id in overwritten or not file.exists()]
    names = {entry.get(field) for entry in document.entries for field in (FORMER_ID, "pattern-key")} - {""}
    losses = [loss for loss in losses if names.isdisjoint((loss.entry_id, loss.pattern_key))]
    if not losses:
        return []
    safe = _on_other_branches(place, file) | _taken_out_here(place, file)
    return [loss for loss in losses if loss.entry_id not in safe]


def is_deleted(book: Ledger, place: Workspace, file: Path, entry_id: str) -> bool:
    """Whether an entry that its file lacks was taken out on purpose, and not by git or a sync tool."""
    if not place.travels or entry_id in _taken_out_here(place, file):
        return True
    if entry_id in _on_other_branches(place, file):
        return False
    if About.LOSS.of(name_of(str(file), entry_id)) in book.flags():  # The user has been asked about it.
        return True
    return file.exists() and not place.is_linked and not place.tracks(file)


def _on_other_branches(place: Workspace, file: Path) -> set[str]:
    """These come back with their branch."""
    branches = (git.ask(place.base, "for-each-ref", "--format=%(objectname)", "refs/heads") or b"").decode().split()
    return _ids_in(place, file, branches) - _ids_in(place, file, ["HEAD"])


def _taken_out_here(place: Workspace, file: Path) -> set[str]:
    """One that is missing though it is still committed here was deleted by hand."""
    return _ids_in(place, file, ["HEAD"]) | _edited_out(place, file) if file.exists() else set()


def _edited_out(place: Workspace, file: Path) -> set[str]:
    """By a commit of this branch. A merge shows no change here, so what one dropped is still offered."""
    changes = git.ask(place.base, "log", "-p", "-n200", "--format=", "--no-ext-diff", "--no-color", "--", str(file))
    return set(re.findall(rf"(?m)^-#+ \[?({_ID})", (changes or b"").decode(errors="replace")))


def _ids_in(place: Workspace, file: Path, commits: list[str]) -> set[str]:
    asked = ("grep", "-h", "-o", "-E", _ID, *commits[:200], "--", str(file))
    return set((git.ask(place.base, *asked) or b"").decode(errors="replace").split()) if commits else set()
