"""Adds one entry, or changes one."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from self_improve.events import clock
from self_improve.store.disk import files, locks
from self_improve.store.entries import drafts, edits, markdown
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.identity import FORMER_ID
from self_improve.store.entries.workspace import FILES, TITLES, Workspace
from self_improve.store.problem import Problem, Refused
from self_improve.text.excerpt import one_line, redacted

_LISTED = 8


def add(place: Workspace, draft: Draft, day: str, dialect: str, taken: set[str]) -> Entry:
    """Hold the writer's lock. `taken` has the ids of the other workspace that is read beside this one."""
    file = place.file(draft.kind)
    place.prepare()
    place.check_inside(file)
    added = []

    def append(text: str) -> str:
        entries = markdown.parse(text, file).entries
        entry_id = drafts.Ids(draft.kind, day, taken | {entry.id for entry in entries}, place.travels).take()
        block = drafts.render(draft, entry_id, drafts.dialect_for(entries, dialect), clock.now())
        text = edits.append(text or TITLES[draft.kind], [block])
        added.append(markdown.parse(text, file).entries[-1])
        return text

    with locks.workspace(place.directory):
        files.edit(file, append)
    return added[-1]


def put_back(file: Path, texts: list[str]) -> None:
    """Hold the writer's lock. Appends each of these entries, unless its id is in the file."""
    place = Workspace(file.parent.parent)
    place.prepare()
    place.check_inside(file)
    entries = [markdown.parse(text, file).entries[0] for text in texts]

    def append(text: str) -> str:
        present = {entry.id for entry in markdown.parse(text, file).entries}
        blocks = [edits.as_a_block(entry, entry.text) for entry in entries if entry.id not in present]
        return edits.append(text or TITLES[entries[0].kind], blocks)

    with locks.workspace(place.directory):
        files.edit(file, append)


def find(
    workspaces: list[Workspace], entry_id: str, line: int | None = None, is_whole: bool = False
) -> tuple[Workspace, Entry]:
    found = [pair for pair in matching(workspaces, entry_id, line) if pair[1].id == entry_id or not is_whole]
    if not found:
        searched = " or ".join(str(place.directory) for place in workspaces)
        raise Problem(f"No entry {entry_id} in {searched}. `self-improve-hook entries` lists the ids.")
    if len({entry.id for _, entry in found}) > 1:
        some = "".join(f"\n  {entry.id}  {one_line(redacted(entry.summary), 70)}" for _, entry in found[-_LISTED:])
        raise Problem(f"{len(found)} entries have {entry_id} in their ids. Give more of one:{some}")
    if len(found) > 1:
        where = ", ".join(f"{entry.file}:{entry.line}" for _, entry in found)
        raise Refused(f"Several entries are {entry_id}: {where}. Give one another id; `set-status` also takes --line.")
    return found[0]


def matching(workspaces: list[Workspace], name: str, line: int | None = None) -> list[tuple[Workspace, Entry]]:
    """Those with this id; failing that, those that once had it, those whose number it is, or else any that holds it."""
    entries = (
        (place, entry) for place in workspaces for kind in FILES for entry in markdown.load(place.file(kind)).entries
    )
    pairs, part = [(place, entry) for place, entry in entries if line in (None, entry.line)], name.strip().upper()
    real = [pair for pair in pairs if pair[1].status != "example"]
    return (
        [pair for pair in real if pair[1].id == name]
        or [pair for pair in pairs if pair[1].id == name]
        or [pair for pair in real if part and pair[1].get(FORMER_ID) == part]
        or [pair for pair in real if pair[1].id.upper().endswith(f"-{part}")]
        or [pair for pair in real if part and part in pair[1].id.upper()]
    )


def change(workspaces: list[Workspace], entry_id: str, new_text: Callable[[Entry], str], line: int | None) -> Entry:
    """Returns it as it was."""
    with locks.writer():
        edit(found := find(workspaces, entry_id, line)[1], new_text)
    return found


def edit(found: Entry, new_text: Callable[[Entry], str]) -> None:
    """Hold the writer's lock."""
    place = Workspace(found.file.parent.parent)
    place.check_inside(found.file)

    def rewrite(text: str) -> str:
        same = [entry for entry in markdown.parse(text, found.file).entries if entry.id == found.id]
        entry = min(same, key=lambda entry: abs(entry.line - found.line), default=None)
        if not entry:
            raise Problem(f"{found.id} has just been taken out of {found.file}. Nothing changed.")
        return edits.replace(text, [(entry, new_text(entry))])

    with locks.workspace(place.directory):
        files.edit(found.file, rewrite)
