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
    retired = [subject.partition(":")[0] for subject in About.OUTGROWN.accepted_in(book.verdicts())]
    recent = [day for day in retired if day >= clock.day(since)]
    # The rules that came out or were reworded on the day of an upgrade are covered by its one notice.
    own_news = (it for it in changes if not (it.proposal.edit.old and clock.day(it.time) in recent))
    told = [(it.id, _sentence(it)) for it in own_news if it.state == "applied"]
    told += [("outgrown", _about_the_upgrade(len(recent)))] if recent else []
    return told, waits if any(it.time > since for it in waiting) else ""


def _about_the_upgrade(retired: int) -> str:
    return (
        f"This version judged and worded the earlier entries and rules again, and set {retired} of them to "
        "`discarded`. `self-improve-hook entries` lists them, and `set-status ID resolved` brings one back."
    )


def _sentence(change: Change) -> str:
    where = f" ({places.shown(change.proposal.edit.file)})" if change.proposal.edit.file else ""
    return f"{change.proposal.title}{where}. `self-improve-hook rollback --id {change.id}` undoes it."
