"""What the rules make of one failure, or of one thing that the user said."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from self_improve.store.ledger.lesson import Evidence, FoundBy, Words

JUDGED, TO_REMEMBER = "the judge worded it", "it was to be remembered"
IMPORTED = "it was imported, and is no advice"
FROM_FEEDBACK = "a reviewer or CI said it"
AN_ORDER, DOUBTFUL = MAY_BE_ADVICE = "an order that may be for one task", "it may not hold beyond its task"
"""Some of the reasons that the ledger stores. `learn.reasons` lists them all."""
_NOT_OF_A_SIGHTING = ("found_by", "key", "is_quoted")
_AS_EVIDENCE = tuple(name for name in Evidence._fields if name not in _NOT_OF_A_SIGHTING)


@dataclass
class Sighting(Words):
    """An episode that may be a lesson, with the words that the lesson would have if there were no other."""

    sessions_needed: int = 1
    """In how many sessions it has to be seen to become an entry. With 0, it stays a candidate however often."""
    cost: int = 1
    """The calls that it took to get past it."""
    unattended: bool = False
    is_tentative: bool = False
    """Its fix may be chance."""
    prompt_id: str = ""
    frame: str = ""
    """Of the user's words: see `Event` for both."""
    repairs: list[dict[str, Any]] = field(default_factory=list)
    """Its mechanical mistakes, each a stored `Repair`."""

    @property
    def episode(self) -> tuple[str, str]:
        """The session, and the host's id of the call or the prompt."""
        return self.session, self.prompt_id or self.event

    def as_evidence(self, found_by: FoundBy, key: str = "", is_quoted: bool = False) -> Evidence:
        values = {name: getattr(self, name) for name in _AS_EVIDENCE}
        return Evidence(found_by=found_by, key=key, is_quoted=is_quoted, **values)

    def to_store(self) -> dict[str, Any]:
        """Without the values that it gets anyway."""
        return {name: value for name, value in vars(self).items() if value != _DEFAULTS[name]}


_DEFAULTS = vars(Sighting())
