"""Groups a project's failures into mistakes, each with the fix that can be trusted."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from self_improve.recall.catalog import KnownEntry
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.failures.causes import unnamed
from self_improve.text.failures.facts import Change, Facts
from self_improve.text.repairs import spelling
from self_improve.text.repairs.repair import Repair


@dataclass
class Mistake:
    """The failures that one wrong thing in a line would explain."""

    sightings: list[Sighting] = field(default_factory=list)
    entries: dict[str, KnownEntry] = field(default_factory=dict)

    @property
    def facts(self) -> Facts:
        return Facts.stored(self.sightings[-1].facts)

    @property
    def change(self) -> Change | None:
        """The safe fix that has worked most often. One that may be chance needs a second session."""
        sessions: dict[Change, set[str]] = {}
        for seen in self.sightings:
            if not seen.is_unsafe and (change := Facts.stored(seen.facts).change):
                sessions.setdefault(change, set()).add(seen.session)
        proven = [change for change in sessions if len(sessions[change]) > 1 or not self._may_be_chance(change)]
        return max(proven, key=lambda change: len(sessions[change]), default=None)

    def repaired(self, kind: str) -> list[str] | None:
        """The words that have most often taken the wrong one's place, in a repair of this kind."""
        repairs = (Repair.stored(fields) for seen in self.sightings for fields in seen.repairs)
        rights = Counter(tuple(one.right) for one in repairs if one.kind == kind and one.right is not None)
        return next((list(right) for right, _ in rights.most_common(1)), None)

    def _may_be_chance(self, change: Change) -> bool:
        """Another word may have done another job, and an error that we do not know may have had any cause."""
        is_another_word = change.kind in ("verb", "word") and not spelling.is_the_same(change.gone, change.come)
        return is_another_word or self.facts.cause == unnamed.UNKNOWN.name


def among(sightings: list[Sighting], entries: list[KnownEntry]) -> list[Mistake]:
    """Without those whose lesson has stopped being true."""
    holders = {item.event: known for known in entries for item in known.evidence}
    found: dict[tuple[str, ...], Mistake] = {}
    for seen in (seen for seen in sightings if seen.facts and not seen.facts["host"] and not seen.facts["is_indirect"]):
        known = holders.get(seen.event)
        if known and (known.contradictions or known.outdated or known.entry.status == "revoked"):
            continue
        cause, subjects = seen.facts["cause"], seen.facts["subjects"]
        mistake = found.setdefault((cause, *subjects, "" if cause == "path" else seen.bad or seen.key), Mistake())
        mistake.sightings.append(seen)
        mistake.entries |= {known.name: known} if known else {}
    return list(found.values())
