"""What the learner hands to the ledger: each sighting, and the lessons that sightings add up to."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal

from self_improve.events.event import origin_of

EARLIER, LOGGED = "earlier|", "logged|"
"""How the keys of lessons begin that no drain adds up: those of an earlier learner, and those that `log` counts."""
JUDGED, TO_REMEMBER = "the judge worded it", "it was to be remembered"
IMPORTED = "it was imported, and is no advice"

TrialKind = Literal["used", "fix failed", "contradicted"]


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
    """In how many sessions it has to be seen to become an entry. With 0, it stays a candidate however often."""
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
    host: str = "claude"
    rule: str = ""
    """As one line for a rules file, if it can be one."""
    bad: str = ""
    """A Check that fits the command that fails."""
    good: str = ""
    """A Check that fits the command that works."""
    replacement: str | None = None
    """What takes the place of the failing command's first word, if the fix is that plain."""
    reason: str = ""
    """Why it was kept. Empty in a ledger of format 2 or older."""
    facts: dict[str, Any] = field(default_factory=dict)
    """The `Facts` that its words were made from."""
    line: str = ""
    """What the agent is told, if not the summary and the fix."""
    quotes_output: bool = False
    """Its summary does, so that must not go into a rule."""
    is_tentative: bool = False
    """Its fix may be chance."""
    is_unsafe: bool = False
    """Its fix's steps destroy something or weaken a safeguard."""
    prompt_id: str = ""
    frame: str = ""
    """Of the user's words: see `Event` for both."""
    check: str = ""
    """How a call breaks it: see `text.checks.vocabulary`."""
    paths: str = ""
    """The package that it is about, if only one."""
    repo: str = ""

    @property
    def origin(self) -> str:
        return origin_of(self.project, self.repo)

    @property
    def episode(self) -> tuple[str, str]:
        """The session, and the host's id of the call or the prompt."""
        return self.session, self.prompt_id or self.event

    @property
    def is_judged(self) -> bool:
        """Its words are the judge's."""
        return self.reason == JUDGED

    def to_store(self) -> dict[str, Any]:
        """Without the values that it gets anyway."""
        return {name: value for name, value in vars(self).items() if value != _DEFAULTS.get(name, MISSING)}


_DEFAULTS = {it.name: it.default if it.default_factory is MISSING else it.default_factory() for it in fields(Sighting)}


@dataclass(frozen=True)
class Trial:
    """What the calls of one session showed: a lesson's fix was `used`, the `fix failed`, or it was `contradicted`."""

    session: str
    kind: TrialKind
    time: float
    count: int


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
    trials: list[Trial] = field(default_factory=list)

    @property
    def sessions(self) -> int:
        return len({sighting.session for sighting in self.sightings})

    @property
    def sessions_needed(self) -> int:
        return min((sighting.sessions_needed for sighting in self.sightings if sighting.sessions_needed), default=0)

    @property
    def is_proven(self) -> bool:
        return 0 < self.sessions_needed <= self.sessions

    @property
    def is_learned(self) -> bool:
        return not self.key.startswith((EARLIER, LOGGED))

    def applies_in(self, origin: str) -> bool:
        return self.best.everywhere or self.best.origin == origin
