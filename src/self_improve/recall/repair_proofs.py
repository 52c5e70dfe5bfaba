"""Which learned repairs the sightings prove. The hooks' index and the dry run both go by this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About, Flags, Subject
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.repairs.kinds import table
from self_improve.text.repairs.repair import Repair

TRUSTED_FOR = 30 * clock.DAY
"""After its last failure. A version manager can change a program unseen, so the original then gets one more try."""


@dataclass
class Mistake:
    """All sightings of one mechanical mistake, in order of time."""

    sightings: list[tuple[Sighting, Repair]] = field(default_factory=list)

    def repair(self, flags: Flags, now: float) -> Repair | None:
        """The repair that was proved before that time, if any."""
        known = [(seen, repair) for seen, repair in self.sightings if repair.failed_at < now]
        by_fix: dict[tuple[str, ...], list[tuple[Sighting, Repair]]] = {}
        for seen, repair in known:
            if repair.right is not None and repair.proved_at < now:
                by_fix.setdefault(tuple(repair.right), []).append((seen, repair))
        proven = [proofs for proofs in by_fix.values() if _is_proven(proofs, flags)]
        if not proven:
            return None
        best = max(proven, key=lambda proofs: (_sessions(proofs), proofs[-1][1].proved_at))
        rivals = sum(_sessions(proofs) for proofs in by_fix.values() if proofs is not best)
        if not best[-1][1].is_sure and _sessions(best) <= rivals:
            return None
        chosen = Repair.stored(best[-1][1].to_store())
        chosen.failed_at = known[-1][1].failed_at
        return chosen


def _sessions(proofs: list[tuple[Sighting, Repair]]) -> int:
    return len({seen.session for seen, _ in proofs})


def _is_proven(proofs: list[tuple[Sighting, Repair]], flags: Flags) -> bool:
    latest = proofs[-1][1]
    return latest.is_sure or _sessions(proofs) > 1 or bool(flags.get(named_by_the_judge(latest)))


def named_by_the_judge(repair: Repair) -> Subject:
    return About.REPAIR.of(repair.name, digest(repr(repair.right)))


def is_trusted(repair: Repair, now: float) -> bool:
    """A missing file or program is looked for at each call, so its repair does not grow old."""
    return repair.kind in ("file", "runner") or now < repair.failed_at + TRUSTED_FOR


def mistakes(sightings: Iterable[Sighting], project: Project) -> dict[str, Mistake]:
    """Those that hold in a project, by the names of their repairs."""
    found: dict[str, Mistake] = {}
    for seen, repair in _repairs_in(sightings):
        is_of_the_machine = seen.everywhere and not repair.folder and not table.named(repair.kind).is_of_the_project
        if is_of_the_machine or seen.origin == project.origin:
            found.setdefault(repair.name, Mistake()).sightings.append((seen, repair))
    return found


def _repairs_in(sightings: Iterable[Sighting]) -> Iterator[tuple[Sighting, Repair]]:
    for seen in sightings:
        yield from ((seen, Repair.stored(fields)) for fields in seen.repairs)


def in_their_order(learned: Iterable[Repair], with_built_in: bool = True) -> list[Repair]:
    """In the order in which they get a call."""
    order = (table.APPROVED, *table.BEFORE_THE_LEARNED, *table.LEARNED, table.PROGRAMS)
    built_in = [Repair(kind) for kind in table.BUILT_IN] if with_built_in else []
    return sorted([*learned, *built_in], key=lambda repair: order.index(repair.kind))
