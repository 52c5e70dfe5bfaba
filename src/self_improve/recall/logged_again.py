"""What is logged again is a recurrence of its entry, not a second entry."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence
from self_improve.store.ledger.requests import Attach
from self_improve.text.language.stance import stance


def entry_for(draft: Draft, found: list[KnownEntry], project: Project) -> KnownEntry | None:
    """Only if the draft adds nothing to it, since the draft's words are not kept."""
    narrowed = any(draft.metadata.get(name) for name in ("Paths", "Expires", "Supersedes"))
    for known in () if narrowed else found:
        entry, is_global = known.entry, draft.metadata["Scope"] == "global"
        is_here = known.is_active and known.applies_in(project) and not (is_global and known.project_name)
        is_vouched = known.is_ours and (entry.source == "user" or draft.metadata["Source"] != "user" or known.lesson)
        is_same = _says(entry.summary, draft.summary) and (not draft.fix or _says(entry.fix, draft.fix))
        if entry.kind == draft.kind and is_here and is_vouched and is_same and not _adds_to(entry, draft):
            return known
    return None


def _adds_to(entry: Entry, draft: Draft) -> bool:
    given = {"error": draft.error, "command": draft.metadata.get("Command"), "area": draft.area}
    is_raised = draft.priority in ("high", "critical") and entry.get("priority") not in (draft.priority, "critical")
    return is_raised or any(value and not entry.get(name) for name, value in given.items())


def _says(one: str, other: str) -> bool:
    return one == " ".join(other.split()) or (len(stance(one).topic) > 2 and stance(one) == stance(other))


def count(book: Ledger, known: KnownEntry, draft: Draft, project: Project, session: list[Event]) -> None:
    """`session` has the events of the project's latest session. With none, each day counts as a session."""
    entry, now = known.entry, clock.now()

    def logged(time: float, number: int, context: str) -> Evidence:
        is_in_it = bool(session) and int(session[0].time) <= time <= session[-1].time + clock.DAY / 2
        name = session[0].session if is_in_it else f"logged-{clock.day(time)}"
        return Evidence("log", name, f"logged-{number}", time, project.root, project.tag, entry.kind, context=context)

    first = [] if known.evidence else [logged(known.last_moment or now, 0, "")]
    again = logged(now, len(known.evidence) + 1, draft.context)
    book.lessons.apply(Attach(catalog.record_of(book, entry).id, [*first, again]))
