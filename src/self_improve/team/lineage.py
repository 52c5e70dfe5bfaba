"""Lines up the entries of three versions of a file, and gives each one id that no other has."""

from __future__ import annotations

from dataclasses import dataclass

from rapidfuzz import fuzz

from self_improve.store.entries import identity
from self_improve.store.entries.entry import Entry

BASE, OURS, THEIRS = range(3)
_TELLING = ("summary", "fix", "context", "error", "pattern-key", "logged")


@dataclass
class Lineage:
    """One entry, as far as each version has it."""

    versions: list[Entry | None]
    id: str = ""
    is_renumbered: bool = False


def trace(base: list[Entry], ours: list[Entry], theirs: list[Entry]) -> list[Lineage]:
    families: dict[str, list[Lineage]] = {}
    for side, entries in enumerate((base, ours, theirs)):
        arrivals: dict[str, list[Entry]] = {}
        for entry in entries:
            arrivals.setdefault(identity.first_id(entry), []).append(entry)
        for name, namesakes in arrivals.items():
            _join(families.setdefault(name, []), namesakes, side)
    found = [lineage for family in families.values() for lineage in family]
    _name(found, {entry.id for entry in (*base, *ours, *theirs)})
    return found


def _join(family: list[Lineage], entries: list[Entry], side: int) -> None:
    """An id alone does not identify an entry: hand-written ones all start the day with 001."""
    pairs = [(_likeness(lineage, entry), lineage, at) for lineage in family for at, entry in enumerate(entries)]
    placed = set()
    for likeness, lineage, at in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness and at not in placed and not lineage.versions[side]:
            lineage.versions[side] = entries[at]
            placed.add(at)
    for at, entry in enumerate(entries):
        if at not in placed:
            family.append(Lineage([entry if number == side else None for number in range(3)]))


def _likeness(lineage: Lineage, entry: Entry) -> float:
    base, known = lineage.versions[BASE], lineage.versions[BASE] or lineage.versions[OURS]
    assert known
    if identity.is_same(known, entry):
        return 200 + fuzz.ratio(known.text, entry.text)
    if not base:
        return 0
    words = fuzz.ratio(base.summary, entry.summary)
    is_edit = words >= 60 or any(base.get(name) and base.get(name) == entry.get(name) for name in _TELLING)
    return 1 + words if is_edit else 0


def _name(lineages: list[Lineage], taken: set[str]) -> None:
    """Of two with one id, theirs gives way: in a rebase, a cherry-pick or a stash, that is the unpublished one."""
    holders: dict[str, list[Lineage]] = {}
    for lineage in sorted(lineages, key=lambda lineage: not lineage.versions[OURS]):
        base, ours, theirs = lineage.versions
        entry = theirs if theirs and (not ours or (base and base.id == ours.id)) else ours or base
        assert entry
        if not base and ours and theirs and theirs.get(identity.FORMER_ID):
            entry = theirs
        lineage.id = entry.id
        if base and not (ours and theirs):  # It was deleted, and its id is free.
            continue
        others = holders.setdefault(entry.id, [])
        # Duplicates that one side had already are not this merge's doing. `lint` reports them.
        if others and not any(_were_namesakes(lineage, other) for other in others) and entry.status != "example":
            lineage.id, lineage.is_renumbered = identity.new_id(entry, taken), True
            taken.add(lineage.id)
        else:
            others.append(lineage)


def _were_namesakes(one: Lineage, other: Lineage) -> bool:
    return any(a and b and a.id == b.id for a, b in zip(one.versions, other.versions, strict=True))
