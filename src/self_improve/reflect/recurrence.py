"""Which lessons keep coming back, and which belong together."""

from __future__ import annotations

import re
from functools import partial
from itertools import combinations

from self_improve.events import clock
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect.reflection import Reflection
from self_improve.store.entries import edits, manual
from self_improve.store.ledger.lesson import Sighting
from self_improve.text.language.terms import terms

_TOO_COMMON = 8  # More entries than this on one subject say nothing about any two of them.


def recent(known: KnownEntry, reflection: Reflection) -> list[Sighting]:
    return [
        seen for seen in known.sightings if seen.time >= reflection.now - reflection.settings["rule_days"] * clock.DAY
    ]


def recurs(known: KnownEntry, reflection: Reflection) -> bool:
    """Counted from this machine's ledger, whatever the entry's Recurrence-Count says."""
    seen, settings = recent(known, reflection), reflection.settings
    sessions = len({it.session for it in seen})
    return bool(len(seen) >= settings["rule_occurrences"] and sessions >= settings["rule_sessions"])


def clusters(everything: list[KnownEntry]) -> dict[str, list[KnownEntry]]:
    """Entries about one program, or with two telling words in common."""
    groups: dict[str, list[KnownEntry]] = {}
    for known in everything:
        for subject in _subjects(known):
            groups.setdefault(subject, []).append(known)
    distinct = {tuple(it.name for it in group): subject for subject, group in sorted(groups.items(), reverse=True)}
    return {subject: groups[subject] for names, subject in distinct.items() if 1 < len(names) <= _TOO_COMMON}


def _subjects(known: KnownEntry) -> list[str]:
    if known.entry.kind == "error" and known.lesson:
        return re.findall(r"^(?:From [^,]*, )?`([\w.-]+)", known.entry.summary)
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
    groups, verdicts = clusters(reflection.live).values() if recurring else (), reflection.book.verdicts()
    for known in recurring:
        entry, values = known.entry, {}
        # An entry in a checkout is shared, and must not point into somebody's own workspace.
        related = {it.entry.id for group in groups if known in group for it in group if it.workspace == known.workspace}
        new = sorted(
            it
            for it in related - {entry.id}
            if it not in entry.get("see also") and f"linked:{known.name}:{it}" not in verdicts
        )
        if new:
            values["See Also"] = ", ".join(filter(None, [entry.get("see also"), *new]))
        if f"raised:{known.name}" not in verdicts and entry.get("priority") in ("low", "medium"):
            values["Priority"] = "high" if entry.get("priority") == "medium" else "medium"
        if values:
            manual.edit(entry, partial(edits.with_values, values=values))
            for subject in (f"raised:{known.name}", *(f"linked:{known.name}:{it}" for it in new)):
                reflection.book.set_verdict(subject, True)
        elif f"raised:{known.name}" not in verdicts and entry.get("priority") == "high":
            reflection.book.set_verdict(f"raised:{known.name}", True)  # A kill came between the edit and this note.
