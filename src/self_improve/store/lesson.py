"""What the learner hands to the ledger: each sighting, and the lessons that sightings add up to."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Sighting:
    """One failure, or one statement by the user, that may be a lesson."""

    session: str
    event: str
    time: float
    project: str
    kind: str
    key: str
    """Sightings with the same key are one lesson."""
    title: str
    summary: str
    sessions_needed: int = 1
    """In how many sessions it has to be seen to become an entry. With 0, recurrence proves nothing."""
    everywhere: bool = False
    """About this machine rather than this project."""
    signature: str = ""
    """The key under which a hook looks it up."""
    fix: str = ""
    fix_event: str = ""
    context: str = ""
    error: str = ""
    folder: str = ""
    """Where the call started, as seen from the top of the checkout."""
    source: str = "observed"
    cost: int = 1
    """The calls that it took to get past it."""
    unattended: bool = False


@dataclass
class Lesson:
    """A group of sightings, and the entry that stands for it. With no entry it is a candidate."""

    key: str
    best: Sighting
    """The sighting whose words are used."""
    sightings: list[Sighting]
    file: str = ""
    entry_id: str = ""
    written: dict[str, str] = field(default_factory=dict)
    """The values as we last wrote them. One that differs in the file is the user's now, and is left alone."""

    @property
    def sessions(self) -> int:
        return len({sighting.session for sighting in self.sightings})

    @property
    def sessions_needed(self) -> int:
        return min((sighting.sessions_needed for sighting in self.sightings if sighting.sessions_needed), default=0)
