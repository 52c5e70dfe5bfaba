"""What the learner made of one session."""

from __future__ import annotations

from dataclasses import dataclass, field

from self_improve.events.event import Event
from self_improve.store.ledger.sighting import Sighting

HELD_A_SECRET = "it held a secret"
WORDED = "the agent or a model worded it"
CRASHED = "it could not be judged"


@dataclass
class Findings:
    sightings: list[Sighting] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    """By the id of each failed call."""
    faults: list[str] = field(default_factory=list)

    def note_crash(self, event: Event, error: Exception) -> None:
        self.reasons[event.id] = CRASHED
        where = f"{event.kind} {event.id} of session {event.session}"
        self.faults.append(f"nothing was learned from {where}: {type(error).__name__}: {error}")
