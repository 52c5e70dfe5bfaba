"""Notes which procedures are ready to be skills, for the user to be told. It reads every session, so it is rare."""

from __future__ import annotations

from contextlib import suppress

from self_improve.drain import drain
from self_improve.events.digest import digest
from self_improve.skills import procedures
from self_improve.store.disk import locks
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.flags import About
from self_improve.store.problem import Busy


def look(project: str | None = None) -> list[str]:
    """Returns the names of those that are ready and have no draft. With no project, in all."""
    with ledger.reading() as book:
        found = [
            procedure for procedure in procedures.find(book, project, procedures.SESSIONS) if not procedure.waits_for
        ]
        flags = book.flags()
    wanted = {
        About.PROCEDURE.of(digest(procedure.project), procedure.name): not _is_drafted(procedure) for procedure in found
    }
    if any(flags.get(subject) != holds for subject, holds in wanted.items()):
        with locks.writer(seconds=locks.seconds_for_a_drain()), ledger.writing() as book:
            for subject, holds in wanted.items():
                book.set_flag(subject, holds)
            drain.commit_learned(book)
    return [subject.rpartition(":")[2] for subject, holds in wanted.items() if holds]


def in_the_background() -> None:
    with suppress(Busy):  # Next week will do.
        look()


def _is_drafted(procedure: procedures.Procedure) -> bool:
    bases = (place.base for place in workspace.for_reading(Project(procedure.project)))
    shelves = ("skills", "skills/_drafts", ".claude/skills")
    return any((base / shelf / procedure.name).exists() for base in bases for shelf in shelves)
