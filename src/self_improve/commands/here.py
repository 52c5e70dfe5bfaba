"""Where and when a command runs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from self_improve.hosts import table
from self_improve.store.disk import places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.problem import Problem
from self_improve.store.state import private

if TYPE_CHECKING:
    from self_improve.recall.catalog import KnownEntry
    from self_improve.recall.repairs import KnownRepair
    from self_improve.store.ledger.ledger import Ledger


@dataclass
class Here:
    base: Path | None
    today: date

    @cached_property
    def checkout(self) -> str:
        try:
            return places.find_checkout(
                places.folder_named_by(table.named(table.DEFAULT).project_variable) or os.getcwd()
            )
        except FileNotFoundError:
            raise Problem("The current directory no longer exists. Change to another one, and try again.") from None

    @cached_property
    def project(self) -> Project:
        return Project(places.main_checkout(self.checkout))

    @property
    def for_writing(self) -> Workspace:
        return Workspace(self.base) if self.base else workspace.for_writing(self.project)

    @property
    def for_reading(self) -> list[Workspace]:
        return [Workspace(self.base)] if self.base else workspace.for_reading(self.project)

    @property
    def is_an_agent(self) -> bool:
        """The command runs in an agent's shell, so its words are not the user's."""
        return any(os.environ.get(host.shell_variable) for host in table.every())

    @property
    def is_in_a_private_session(self) -> bool:
        sessions = (os.environ.get(host.session_variable) for host in table.every())
        return any(private.cause(session) == "command" for session in sessions if session)

    def find(self, entry_id: str, book: Ledger | None = None) -> KnownEntry:
        from self_improve.recall import catalog
        from self_improve.store.entries import manual

        place, entry = manual.find(self.existing(), entry_id)
        return next(known for known in catalog.load([place], self.today, book).known if known.entry == entry)

    def find_repair(self, name: str) -> KnownRepair | None:
        from self_improve.recall.repairs import Repairs
        from self_improve.store.ledger import ledger
        from self_improve.text.repairs.kinds.table import ALL

        if not name.startswith(ALL):
            return None
        with ledger.reading() as book:
            return Repairs.here(book, self.project, self.checkout).named(name)

    def twins(self, known: KnownEntry, book: Ledger) -> list[KnownEntry]:
        """The entries of the other workspace that say the same here, such as a copy that `share` made."""
        from self_improve.recall import catalog

        others = catalog.load([place for place in self.for_reading if place != known.workspace], self.today, book).known
        words = known.entry.summary, known.entry.fix
        return [
            known
            for known in others
            if (known.entry.summary, known.entry.fix) == words and known.applies_in(self.project)
        ]

    def existing(self, may_be_empty: bool = False) -> list[Workspace]:
        found = [place for place in self.for_reading if place.exists]
        if not found and (self.base or not may_be_empty):
            raise Problem(
                f"No workspace yet: {places.shown(str(self.for_writing.directory))} does not exist. The first lesson "
                "creates one, and so does `self-improve-hook init global` or `init local`."
            )
        return found
