"""What the user is told at a prompt: what was changed without them, and what waits for them."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.store.disk import places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Change
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.verdicts import About

_FRESH = 7 * clock.DAY  # After that, a proposal waits without nagging.


def for_the_user(book: Ledger, project: Project) -> tuple[list[tuple[str, str]], str]:
    journal = book.journal
    since, own = clock.now() - _FRESH, ("", project.root)
    changes = [it for it in journal.changes() if it.by != "user" and it.time > since and it.proposal.project in own]
    waiting = journal.waiting(project.root)
    waits = f"{len(waiting)} proposal{' waits' if len(waiting) == 1 else 's wait'} for `self-improve-hook review`."
    noted = (subject.split(":", 1) for subject in About.OUTGROWN.accepted_in(book.verdicts()))
    retired = {entry_id: day for day, entry_id in noted if day >= clock.day(since)}
    told = [(it.id, _sentence(it)) for it in changes if it.state == "applied" and not _is_of_the_upgrade(it, retired)]
    told += [("outgrown", _about_the_upgrade(len(retired)))] if retired else []
    return told, waits if any(it.time > since for it in waiting) else ""


def _is_of_the_upgrade(change: Change, retired: dict[str, str]) -> bool:
    """Its one notice covers the rules of what it retired, and those that were reworded on that day."""
    is_reworded = bool(change.proposal.edit.old) and clock.day(change.time) in retired.values()
    return is_reworded or change.proposal.entry_id in retired


def _about_the_upgrade(retired: int) -> str:
    return (
        f"This version judged and worded the earlier entries and rules again, and set {retired} of them to "
        "`discarded`. `self-improve-hook entries` lists them, and `set-status ID resolved` brings one back."
    )


def _sentence(change: Change) -> str:
    where = f" ({places.shown(change.proposal.edit.file)})" if change.proposal.edit.file else ""
    return f"{change.proposal.title}{where}. `self-improve-hook rollback --id {change.id}` undoes it."
