"""Where imports go, and the memory of what has come in already."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from self_improve.store.disk import files, locks
from self_improve.store.entries import edits, markdown, workspace
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Busy


@dataclass
class Write:
    place: Workspace
    file: Path
    blocks: list[str] = field(default_factory=list)
    """Entries to append."""
    title: str = ""
    whole: bytes | None = None
    replacing: bytes = b""


@dataclass
class Destination:
    """Files are written first and the ledger after them. After a kill in between, the entries carry their keys."""

    book: Ledger
    """In a dry run, a scratch copy."""
    project: Project
    base: Path | None
    today: date
    dry_run: bool

    def place_for(self, project: Project | None) -> Workspace:
        if self.base:
            return Workspace(self.base)
        return workspace.for_writing(project) if project else workspace.global_workspace()

    def entries_near(self, places: Iterable[Workspace]) -> list[Entry]:
        """Those that can be read together with what is written there, among which an id must be unique."""
        near = [] if self.base else workspace.for_reading(self.project)
        found = (markdown.load(place.file(kind)) for place in dict.fromkeys([*places, *near]) for kind in FILES)
        return [entry for document in found for entry in document.entries]

    def imported(self) -> set[str]:
        """The keys of all that ever came in, so that what the user deleted stays deleted."""
        return About.IMPORT.accepted_in(self.book.flags())

    def note(self, keys: Iterable[str], is_imported: bool = True) -> None:
        for key in keys:
            self.book.set_flag(About.IMPORT.of(key), is_imported)
        self.book.commit()

    def carry_out(self, writes: list[Write]) -> None:
        for write in writes:
            write.place.check_inside(write.file)
        if self.dry_run:
            return
        if not self.base and any(write.place.is_global for write in writes):
            workspace.for_machine(self.project)
        for write in writes:
            write.place.prepare()
            with locks.workspace(write.place.directory):
                self._keep_copies(write)
                _write(write)

    def _keep_copies(self, write: Write) -> None:
        """Before the file is written, since after a kill the next import may find nothing to do."""
        if write.file.name in FILES.values():
            text = "\n\n".join(write.blocks) if write.whole is None else files.decoded(write.whole)
            for entry in markdown.parse(text, write.file).entries:
                self.book.copies.put(entry, with_text=True)
            self.book.commit()


def _write(write: Write) -> None:
    if write.whole is None:
        files.edit(write.file, lambda text: edits.append(text or write.title, write.blocks))
    elif not files.write(write.file, write.whole, replacing=write.replacing):
        raise Busy(f"{write.file} changed while it was being imported, and was left alone. Run `import` again.")
