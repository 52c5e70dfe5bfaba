"""What is logged again, or is both logged and learned, is a recurrence of its entry and not a second entry."""

from __future__ import annotations

import re

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.identity import flat, says_the_same
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence, Words
from self_improve.store.ledger.requests import Attach
from self_improve.text.failures.facts import Facts

_PLAIN_FIX = re.compile(r"(?i)(?:run|use) `([^`]+)`(?: instead)?\.?")


def entry_for(draft: Draft, found: list[KnownEntry], project: Project) -> KnownEntry | None:
    """Only if the draft adds nothing to it, since the draft's words are not kept."""
    narrowed = any(draft.metadata.get(name) for name in ("Paths", "Expires", "Supersedes"))
    for known in () if narrowed else found:
        entry, is_global = known.entry, draft.metadata["Scope"] == "global"
        is_here = known.is_active and known.applies_in(project) and not (is_global and known.project_name)
        is_vouched = known.is_ours and (entry.source == "user" or draft.metadata["Source"] != "user" or known.lesson)
        if is_here and is_vouched and _is_repeated_by(known, draft) and not _adds_to(known, draft):
            return known
    return None


def _is_repeated_by(known: KnownEntry, draft: Draft) -> bool:
    entry, learned = known.entry, known.as_learned
    if learned and draft.kind != "feature" and tells_what_was_learned(draft.summary, draft.fix, learned):
        return True
    has_its_fix = not draft.fix or says_the_same(entry.fix, draft.fix)
    return entry.kind == draft.kind and says_the_same(entry.summary, draft.summary) and has_its_fix


def tells_what_was_learned(summary: str, fix: str, learned: Words) -> bool:
    """Whether logged words state the same failure as a lesson from a failed call, the same fix, and nothing more."""
    if learned.kind != "error" or not learned.fix:
        return False
    if not fix and learned.line and says_the_same(summary, learned.line):
        return True
    if not fix:
        summary, _, fix = flat(summary).partition(". ")
    if not says_the_same(summary, learned.summary):
        return False
    plain = _PLAIN_FIX.fullmatch(flat(fix))
    return says_the_same(fix, learned.fix) or bool(plain and plain[1] in _names_for_the_fix(learned))


def _names_for_the_fix(learned: Words) -> list[str]:
    """What was typed in place of the command that failed, such as `python3` or `uv run pytest`."""
    change = Facts.stored(learned.facts).change if learned.facts else None
    if change and change.kind == "through":
        return [change.come, f"{change.come} {change.gone}"]
    return [change.come] if change and change.kind in ("program", "script") else []


def _adds_to(known: KnownEntry, draft: Draft) -> bool:
    entry, given = known.entry, {"area": draft.area}
    if not any(seen.signature for seen in known.evidence):  # Otherwise it is a hint already.
        given |= {"error": draft.error, "command": draft.metadata.get("Command", "")}
    is_raised = draft.priority in ("high", "critical") and entry.get("priority") not in (draft.priority, "critical")
    return is_raised or any(value and not entry.get(name) for name, value in given.items())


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
