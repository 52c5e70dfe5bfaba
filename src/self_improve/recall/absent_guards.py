"""The approved guards whose entry git has taken away, as on a branch that lacks it. They hold all the same."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from self_improve.recall import catalog, lost
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries import workspace
from self_improve.store.entries.identity import name_of
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.change import Guard, Proposal
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.checks import vocabulary
from self_improve.text.excerpt import one_line, redacted


@dataclass(frozen=True)
class AbsentGuard:
    proposal: Proposal
    guard: Guard
    line: str
    """What the agent is told."""

    @property
    def name(self) -> str:
        return name_of(self.proposal.entry_file, self.proposal.entry_id)


def in_project(book: Ledger, project: Project) -> list[Proposal]:
    present = catalog.load(workspace.for_reading(project), book=book).known
    return [absent.proposal for absent in of(book, project, present)]


def of(book: Ledger, project: Project, present: list[KnownEntry]) -> list[AbsentGuard]:
    """`present` are the project's entries, retired ones too."""
    found = []
    for proposal, guard, known in _guards_of(book, project, present):
        if not known and not book.flags().get(_ending(proposal)) and not _is_deleted(book, proposal):
            found.append(AbsentGuard(proposal, guard, _line(book, proposal, guard)))
    return found


def keep_track(book: Ledger, project: Project, present: list[KnownEntry]) -> None:
    """Notes which guards have gone with their entry, so that no other branch brings them back."""
    flags = book.flags()
    for proposal, _, known in _guards_of(book, project, present):
        had_ended = flags.get(_ending(proposal), False)
        has_ended = not known.is_live if known else had_ended or _is_deleted(book, proposal)
        if has_ended != had_ended:
            book.set_flag(_ending(proposal), has_ended)


def _guards_of(
    book: Ledger, project: Project, present: list[KnownEntry]
) -> Iterator[tuple[Proposal, Guard, KnownEntry | None]]:
    """The approved guards of entries in the project's own files, each with its entry if that is there."""
    for proposal in (change.proposal for change in book.journal.in_force("guard")):
        guard, place = proposal.guard, Workspace(Path(proposal.entry_file).parent.parent)
        if guard and not vocabulary.fault_in(guard.check) and str(place.base) == project.root and not place.is_global:
            yield proposal, guard, next((known for known in present if proposal.is_about(known.entry)), None)


def _ending(proposal: Proposal) -> Subject:
    return About.ENDED_GUARD.of(proposal.id)


def _is_deleted(book: Ledger, proposal: Proposal) -> bool:
    file = Path(proposal.entry_file)
    return lost.is_deleted(book, Workspace(file.parent.parent), file, proposal.entry_id)


def _line(book: Ledger, proposal: Proposal, guard: Guard) -> str:
    """The ledger has the words of an entry that was learned. Of any other, the Check has to do."""
    lessons = book.lessons.of_entry(proposal.entry_file, proposal.entry_id)
    words = next((f"{lesson.words.summary} {lesson.words.fix}".strip() for lesson in lessons), "")
    said = one_line(redacted(words or f"The Check is: {guard.check}."), 450)
    return f"{said} (the user approved this guard; its entry {proposal.entry_id} is not on this branch)"
