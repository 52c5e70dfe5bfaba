"""The approved guards whose entry git has taken away, as on a branch that lacks it. They hold all the same."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from self_improve.recall import catalog, lost
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries import workspace
from self_improve.store.entries.identity import name_of
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.change import Guard, Proposal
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
    for proposal in (change.proposal for change in book.journal.in_force("guard")):
        guard, file = proposal.guard, Path(proposal.entry_file)
        if not guard or vocabulary.fault_in(guard.check) or any(proposal.is_about(known.entry) for known in present):
            continue
        place = Workspace(file.parent.parent)
        is_the_projects = str(place.base) == project.root and not place.is_global
        if is_the_projects and not lost.is_deleted(book, place, file, proposal.entry_id):
            found.append(AbsentGuard(proposal, guard, _line(book, proposal, guard)))
    return found


def _line(book: Ledger, proposal: Proposal, guard: Guard) -> str:
    """The ledger has the words of an entry that was learned. Of any other, the Check has to do."""
    lessons = book.lessons.of_entry(proposal.entry_file, proposal.entry_id)
    words = next((f"{lesson.words.summary} {lesson.words.fix}".strip() for lesson in lessons), "")
    said = one_line(redacted(words or f"The Check is: {guard.check}."), 450)
    return f"{said} (the user approved this guard; its entry {proposal.entry_id} is not on this branch)"
