"""Brings what is known about a project along when its folder has moved or gone. Twice is the same as once."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from self_improve.drain import repeats
from self_improve.events import codec
from self_improve.events.event import origin_of
from self_improve.store.disk import json_lines, judge_off, markers, places
from self_improve.store.entries import edits, manual, markdown, workspace
from self_improve.store.entries.identity import name_of
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem
from self_improve.store.state import projects, switch


def follow(book: Ledger) -> bool:
    """Returns whether anything moved."""
    noted = places.state("moves")
    lines = markers.lines(noted)
    records = (json_lines.parse(line.encode(errors="replace")) for line in lines)
    moves = [record for record in records if record and record.keys() == {"from", "to"}]
    for move in moves:
        bring_along(book, [Project(*move["from"])], Project(*move["to"]))
        book.commit()
    if markers.lines(noted) == lines:  # Or a hook has just added one.
        markers.remove(noted)
    return bool(moves)


def join_tied(book: Ledger, tied: dict[str, str]) -> None:
    """Moves what the ledger has under gone folders to their repositories. It writes nowhere else."""
    known = book.purge.projects() if tied else set()
    for root in sorted(set(tied.values())):
        if old_ones := [Project(folder, "") for folder in tied if tied[folder] == root and folder in known]:
            _join(book, old_ones, Project(root, Project(root).tag))


def bring_along(book: Ledger, old_ones: list[Project], new: Project) -> None:
    """With the choices that the user made for the old folders."""
    _join(book, old_ones, new)
    for old in old_ones:
        workspace.follow(Path(old.root), Path(new.root))
        if switch.is_turned_off(old.root):
            switch.turn(new.root, on=False)
        judge_off.follow(old.root, new.root)


def _join(book: Ledger, old_ones: list[Project], new: Project) -> None:
    own = {lesson.id for lesson in book.lessons.all(with_evidence=False) if lesson.words.origin == new.origin}
    for old in old_ones:
        _move_in_the_ledger(book, old, new)
    repeats.merge(book, new, own)


def _move_in_the_ledger(book: Ledger, old: Project, new: Project) -> None:
    book.lessons.move(old.root, old.repo or "", new.root, new.repo or "")
    other_tables = [name for name in book.purge.tables() if name not in ("lessons", "evidence")]
    book.purge.rewrite(_Move(old, new).of_a_cell, other_tables)
    book.add_workdays((new.name, day) for day in book.workdays().get(old.name, ()))
    with suppress(Problem, OSError):  # Whoever reads those entries next reports the cause.
        _rename_flags(book, Workspace(Path(old.root)), Workspace(Path(new.root)))


def rename_in_entries(old_ones: list[Project], new: Project) -> None:
    """Gives the new project to the entries that no drain keeps in line, such as those that were logged or imported."""
    ids = {name for old in old_ones for name in old.ids} - set(new.ids) - projects.remotes_in_use()
    renamed = partial(edits.with_values, values={"Scope": new.scope, "Project-Id": new.ids[0]})
    for kind in FILES:
        for entry in markdown.load(workspace.global_workspace().file(kind)).entries:
            if entry.get("project-id") in ids:
                manual.edit(entry, renamed)


class _Move:
    """The ledger holds a path plain, in JSON, and as `ascii` writes it."""

    def __init__(self, old: Project, new: Project) -> None:
        self._old, self._new = old, new
        self._word = ["", *re.findall(r"[A-Za-z0-9.-]+", old.root)][-1]
        """A part of the old path that all three forms have. Looking for it spares most cells the patterns."""
        self._paths = _swapping(old.root, new.root, r"""["'/\\]|$""")
        self._keys = _swapping(origin_of(old.root, old.repo or ""), origin_of(new.root, new.repo or ""), r"\|")

    def of_a_cell(self, _column: str, cell: str) -> str:
        if self._word not in cell:
            return cell
        moved = self._keys(self._paths(cell))
        before = json_lines.parse(cell.encode(errors="replace")) if moved != cell else None
        seen = before or {}
        if "session" not in seen:  # Only events and sightings tell the repositories at one path apart.
            return self._keys(cell) if self._old.repo else moved
        if (seen.get("project"), seen.get("repo", "")) != (self._old.root, self._old.repo):
            return cell
        return codec.dumps(codec.loads(moved) | {"repo": self._new.repo})


def _swapping(old: str, new: str, followed_by: str) -> Callable[[str], str]:
    forms = {form(old): form(new) for form in (str, lambda path: codec.dumps(path)[:-1], lambda path: ascii(path)[:-1])}
    pattern = re.compile(f"(?:^{'|'.join(map(re.escape, forms))})(?={followed_by})")
    return lambda text: pattern.sub(lambda found: forms[found[0]], text)


def _rename_flags(book: Ledger, old: Workspace, new: Workspace) -> None:
    """Those that are filed under an entry's path."""
    flags = book.flags()
    for kind in FILES:
        for entry in markdown.load(new.file(kind)).entries:
            before, after = (name_of(str(place.file(kind)), entry.id) for place in (old, new))
            for about in (About.MUTE, About.WORDS):
                if about.of(before) in flags:
                    book.set_flag(about.of(after), flags[about.of(before)])
