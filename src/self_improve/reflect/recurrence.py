"""Which lessons keep coming back, and which belong together."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from self_improve.events import clock
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect.reflection import Reflection
from self_improve.store.entries import edits, manual
from self_improve.store.ledger.flags import About, Flags
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence
from self_improve.text.language.terms import terms

_HIGHER = {"low": "medium", "medium": "high"}
_TOO_COMMON = 8  # More entries than this on one subject say nothing about any two of them.


def recent(known: KnownEntry, reflection: Reflection) -> list[Evidence]:
    return [
        seen for seen in known.evidence if seen.time >= reflection.now - reflection.settings["rule_days"] * clock.DAY
    ]


def recurs(known: KnownEntry, reflection: Reflection) -> bool:
    """Counted from this machine's ledger, whatever the entry's Recurrence-Count says."""
    seen, settings = recent(known, reflection), reflection.settings
    sessions = len({item.session for item in seen})
    return bool(len(seen) >= settings["rule_occurrences"] and sessions >= settings["rule_sessions"])


def clusters(everything: list[KnownEntry]) -> dict[str, list[KnownEntry]]:
    """Entries about one program, or with two telling words in common."""
    groups: dict[str, list[KnownEntry]] = {}
    for known in everything:
        for subject in _subjects(known):
            groups.setdefault(subject, []).append(known)
    distinct = {
        tuple(known.name for known in group): subject for subject, group in sorted(groups.items(), reverse=True)
    }
    return {subject: groups[subject] for names, subject in distinct.items() if 1 < len(names) <= _TOO_COMMON}


def _subjects(known: KnownEntry) -> list[str]:
    if known.entry.kind == "error" and known.lesson:
        return list(filter(None, [known.lesson.words.facts.get("program")]))
    return [" ".join(pair) for pair in combinations(sorted(terms(known.entry.summary)[:8]), 2)]


def link(reflection: Reflection) -> None:
    """A lesson that recurs gets See Also links, and once, a higher priority, unless git tracks its file."""
    recurring = [
        known
        for known in reflection.live
        if known.is_ours and reflection.may_write(known) and recurs(known, reflection)
    ]
    holders = {(known.workspace, known.entry.file) for known in recurring}
    tracked = {file for place, file in holders if place.tracks(file)}
    recurring = [known for known in recurring if known.entry.file not in tracked]
    if not recurring:
        return
    groups, flags = clusters(reflection.live).values(), reflection.book.flags()
    for known in recurring:
        _link(known, [other for group in groups if known in group for other in group], reflection.book, flags)


def _link(known: KnownEntry, related: list[KnownEntry], book: Ledger, flags: Flags) -> None:
    entry, raised = known.entry, About.RAISED_PRIORITY.of(known.name)
    # An entry in a checkout is shared, and must not point into somebody's own workspace.
    ids = sorted({other.entry.id for other in related if other.workspace == known.workspace} - {entry.id})
    new = [
        other_id
        for other_id in ids
        if other_id not in entry.get("see also") and About.SEE_ALSO.of(known.name, other_id) not in flags
    ]
    values = {}
    if new:
        values["See Also"] = ", ".join(filter(None, [entry.get("see also"), *new]))
    if raised not in flags and entry.get("priority") in _HIGHER:
        values["Priority"] = _HIGHER[entry.get("priority")]
    if values:
        manual.edit(entry, partial(edits.with_values, values=values))
        for subject in (raised, *(About.SEE_ALSO.of(known.name, other_id) for other_id in new)):
            book.set_flag(subject, True)
    elif raised not in flags and entry.get("priority") == "high":
        book.set_flag(raised, True)  # A kill came between the edit and this note.
