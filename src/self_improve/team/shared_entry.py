"""`share`: brings an entry from the user's own workspace into the project's. Hold the writer's lock."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from self_improve.drain import entry_ids
from self_improve.drain.drain import commit_learned
from self_improve.recall import catalog, precedence, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import entry_moves, targets
from self_improve.store.disk import files, locks
from self_improve.store.entries import edits, identity, manual, markdown
from self_improve.store.entries.entry import MUTED, Entry
from self_improve.store.entries.identity import FORMER_ID, name_of
from self_improve.store.entries.workspace import TITLES, Project, Workspace
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.newlines import newline_of
from self_improve.text.redaction.entry_text import redact_entries
from self_improve.text.redaction.redact import redact

_OF_ONE_PERSON = re.compile(
    r"(?i)\b(?:I|me|my|mine|myself|the user|repl(?:y|ies)|respond|answers?|explain|explanations?|summar(?:y|ies|i[sz]e)"
    r"|tone|emojis?|concise|brief|apologi[sz]e|speak|talk|ask)\b|我|回复|回答"
)


def why_it_stays_out(known: KnownEntry) -> str:
    """Unless it is named. Empty for what a teammate can use as well."""
    entry = known.entry
    if targets.is_about_the_machine(known):
        return "about this machine"
    is_advice = entry.kind != "error" and _OF_ONE_PERSON.search(f"{entry.summary} {entry.fix}")
    return "personal" if is_advice or not known.project_name or entry.kind == "feature" else ""


def share(book: Ledger, known: KnownEntry, project: Project) -> Entry:
    """One that applies in all projects is copied. After a kill at any point, doing it again finishes the move."""
    old = known.entry
    new = _added(old, Workspace(Path(project.root)), project)
    if known.project_name:
        _hand_over(book, old, new)
        book.copies.drop(old)
    if known.is_ours or known.is_users_word:
        catalog.vouch(book, new)
    if known.is_muted:
        book.set_flag(About.MUTE.of(name_of(str(new.file), new.id)), True)
    commit_learned(book)
    if known.project_name:
        manual.edit(old, lambda _: "")
    return new


@contextmanager
def keeping_choices(book: Ledger, project: Project) -> Iterator[None]:
    """The user's choice between two lessons that conflict is filed under their places, which a move changes."""

    def ties() -> dict[tuple[str, str], Subject]:
        found = precedence.settle(selection.usable(catalog.for_project(project, book)), {}).ties
        return {(precedence.words(tie.first.entry), precedence.words(tie.second.entry)): tie.subject for tie in found}

    flags = book.flags()
    chosen = {sides if flags[subject] else sides[::-1] for sides, subject in ties().items() if subject in flags}
    yield
    for sides, subject in ties().items() if chosen else ():
        if sides in chosen or sides[::-1] in chosen:
            book.set_flag(subject, sides in chosen)
    commit_learned(book)


def _added(old: Entry, place: Workspace, project: Project) -> Entry:
    """Under an id that no teammate's own workspace has."""
    file = place.file(old.kind)
    place.check_inside(file)

    def copy_in(text: str) -> Entry | None:
        copies = (entry for entry in markdown.parse(text, file).entries if entry.get(FORMER_ID) == old.id)
        return next((entry for entry in copies if entry.summary == redact(old.summary)), None)

    def append(text: str) -> str:
        if copy_in(text):
            return text
        new_id = identity.new_id(old, {entry.id for entry in markdown.parse(text, file).entries})
        entry = edits.alone(old, redact_entries(_for_the_team(old)).replace(old.id, new_id, 1))
        block = edits.with_values(entry, {"Scope": project.scope, "Project-Id": project.ids[0], FORMER_ID: old.id})
        return edits.append(text or TITLES[old.kind], [edits.as_a_block(entry, block.replace(newline_of(block), "\n"))])

    with locks.workspace(place.directory):
        files.edit(file, append)
    found = copy_in(files.read(file))
    assert found
    return found


def _for_the_team(entry: Entry) -> str:
    """Its rule and its mute are this user's alone."""
    text = edits.with_status(entry, "resolved") if entry.status == "promoted" else entry.text
    return edits.without(edits.without(edits.alone(entry, text), "Promoted"), MUTED).text


def _hand_over(book: Ledger, old: Entry, new: Entry) -> None:
    for lesson in book.lessons.of_entry(str(old.file), old.id):
        entry_ids.store(book, replace(lesson, file=str(new.file), entry_id=new.id), new)
    entry_moves.move(book, old, new)
