"""Repairs what a merge without our driver, or a sync tool, has done to a workspace. Hold the writer's lock."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from self_improve.events import clock
from self_improve.store.disk import files, git, locks, places
from self_improve.store.entries import edits, identity, markdown, sync_copies
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import FILES, Workspace
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Busy, Finding
from self_improve.team import conflicts, merge, union
from self_improve.team.conflicts import Markers


@dataclass
class Repair:
    file: Path
    changes: list[str]
    backup: Path


def repair(book: Ledger, place: Workspace) -> Iterator[Repair]:
    paths = [place.file(kind) for kind in FILES]
    taken = {entry.id for file in paths for entry in markdown.load(file).entries}
    earlier: dict[str, list[Entry]] = {}
    for file in paths:
        before = files.read_bytes(file)
        copies = sync_copies.beside(file)
        remembered = _without_the_forgotten(book, files.decoded(before), file)
        text, changes = _with_copies(book, remembered, copies, file, place)
        changes += ["took out what you had it forget"] if remembered != files.decoded(before) else []
        text, more = _repaired(text, file, place, earlier, taken)
        if not (changes := changes + more):
            continue
        place.check_inside(file)
        backup = _backup(file, files.encoded(remembered, like=before))
        with locks.workspace(place.directory):
            if not files.write(file, files.encoded(text, like=before), replacing=before):
                raise Busy(f"{file} was saved by something else just now, and is left as it is. Try again.")
        for copy in copies:
            files.remove(copy)
        yield Repair(file, changes, backup)


def _without_the_forgotten(book: Ledger, text: str, file: Path) -> str:
    """What was said or written here after the `forget` has a copy in the ledger, and stays."""
    seen_since = book.copies.of(file)
    entries = markdown.parse(text, file).entries
    return edits.replace(
        text, [(entry, "") for entry in entries if entry.id not in seen_since and book.tombstones.bar_entry(entry)]
    )


def _without_the_deleted(book: Ledger, other: str, text: str, file: Path) -> tuple[str, list[str]]:
    """The copy's text without the entries that had gone from the file before the conflict, and their ids."""
    gone = {name for name, copy in book.copies.of(file).items() if copy.presence == "gone"}
    gone -= {entry.id for entry in markdown.parse(text, file).entries}
    deleted = [entry for entry in markdown.parse(other, file).entries if entry.id in gone]
    return edits.replace(other, [(entry, "") for entry in deleted]), [entry.id for entry in deleted]


def _with_copies(book: Ledger, text: str, copies: list[Path], file: Path, place: Workspace) -> tuple[str, list[str]]:
    notes = []
    for copy in copies:
        place.check_inside(copy)
        whole = _without_the_forgotten(book, files.read(copy), file)
        other, deleted = _without_the_deleted(book, whole, text, file)
        ours, theirs = sync_copies.with_rewordings(text, other, file), sync_copies.with_rewordings(other, text, file)
        merged = merge.merge(None, ours, theirs, file, Markers(), one_project=not place.is_global)
        text, kept = merged.text, _backup(copy, files.encoded(whole, like=files.read_bytes(copy)))
        notes += [f"took in {copy.name}, which is kept as {places.shown(str(kept))}", *merged.notes]
        notes += [f"left out {name}, which had been deleted here" for name in deleted]
    return text, notes


def _backup(file: Path, content: bytes) -> Path:
    name = f"{clock.day(clock.now())}-{hashlib.sha256(content).hexdigest()[:8]}-{file.name}"
    backup = Path(places.state("repaired", name))
    files.write(backup, content)
    return backup


def _repaired(
    text: str, file: Path, place: Workspace, earlier: dict[str, list[Entry]], taken: set[str]
) -> tuple[str, list[str]]:
    one_project = not place.is_global
    text, changes = _merged_again(text, file, one_project)
    if conflicts.starts(text):  # Until the user has chosen, it is not known which entries there are.
        return text, changes
    text, parted = union.parted(text, file, one_project) if text and place.travels else (text, [])
    text, renumbered = _with_distinct_ids(text, file, earlier, taken)
    twins = identity.twins(markdown.parse(text, file).entries, one_project)
    text = edits.replace(text, [(entry, identity.as_duplicate(entry, best)) for entry, best in twins])
    return text, [*changes, *parted, *renumbered, *(merge.duplication(*pair) for pair in twins)]


def _merged_again(text: str, file: Path, one_project: bool) -> tuple[str, list[str]]:
    sides = conflicts.sides(text)
    if not sides:
        return text, []
    staged = git.ask(file.parent, "cat-file", "blob", f":1:./{file.name}")  # There while the merge is under way.
    base = sides.base if staged is None else files.decoded(staged)
    try:
        merged = merge.merge(base, sides.ours, sides.theirs, file, sides.markers, one_project)
    except Finding:
        return text, []
    if merged.text.split() == text.split():
        return text, []
    left = f", except that {' and '.join(merged.conflicts)}: choose by hand" if merged.conflicts else ""
    return merged.text, [f"merged the two sides of the conflict, entry by entry{left}", *merged.notes]


def _with_distinct_ids(
    text: str, file: Path, earlier: dict[str, list[Entry]], taken: set[str]
) -> tuple[str, list[str]]:
    """The first keeps the id, and with it the references from other entries: whose they are cannot be told."""
    changes, notes = [], []
    for entry in (entry for entry in markdown.parse(text, file).entries if entry.status != "example"):
        namesakes = earlier.setdefault(entry.id, [])
        if any(identity.flat(other.text) == identity.flat(entry.text) for other in namesakes):
            changes.append((entry, ""))
            notes.append(f"took out an exact copy of {entry.id}")
        elif namesakes:
            new_id = identity.new_id(entry, taken)
            taken.add(new_id)
            new = edits.alone(entry, entry.text.replace(entry.id, new_id, 1))
            changes.append((entry, edits.with_values(new, {identity.FORMER_ID: identity.first_id(entry)})))
            notes.append(merge.renumbering(entry.id, new))
        namesakes.append(entry)
    return edits.replace(text, changes), notes
