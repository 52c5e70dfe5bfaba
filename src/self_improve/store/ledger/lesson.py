"""A lesson as the ledger keeps it: one id, one set of words, and the evidence for it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any, Literal, NamedTuple

from self_improve.events.event import origin_of

TrialKind = Literal["used", "fix failed", "contradicted"]
FoundBy = Literal["rules", "judge", "log", "earlier"]
"""`earlier`: a release that kept no reasons found it, and today's rules would not."""
Ending = Literal["", "undone", "merged", "outgrown"]
"""`undone`: later evidence showed that it is no lesson. `outgrown`: only an earlier release took it for one."""


class Author(IntEnum):
    """Whose words a lesson has. Words replace only those of the same or a lower rank."""

    RULES = 1
    JUDGE = 2
    USER = 3
    """The user's own words stand in the entry, and the ledger has no copy of them here."""


@dataclass
class Words:
    """What a lesson says, where it holds, and the episode from which it was worded."""

    session: str = ""
    event: str = ""
    time: float = 0
    project: str = ""
    kind: str = ""
    key: str = ""
    """What it is about. The entry's Pattern-Key follows from it."""
    title: str = ""
    summary: str = ""
    everywhere: bool = False
    """About this machine rather than this project."""
    signature: str = ""
    """The key under which a hook looks its failure up."""
    fix: str = ""
    fix_event: str = ""
    context: str = ""
    error: str = ""
    folder: str = ""
    """Where the call started, as seen from the top of the checkout."""
    source: str = "observed"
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
    """The `Facts` that the rules made these words from."""
    line: str = ""
    """What the agent is told. Where it is empty, the agent gets the summary and the fix."""
    quotes_output: bool = False
    """Its summary does, so that must not go into a rule."""
    is_unsafe: bool = False
    """Its fix's steps destroy something or weaken a safeguard."""
    check: str = ""
    """How a call breaks it: see `text.checks.vocabulary`."""
    paths: str = ""
    """The package that it is about, if only one."""
    keys: str = ""
    """What the judge takes for signs that it is about to be needed: see `text.keys`."""
    repo: str = ""

    @property
    def origin(self) -> str:
        return origin_of(self.project, self.repo)

    @property
    def scoped_key(self) -> str:
        """Sightings with the same one are one lesson."""
        return f"{'' if self.everywhere else self.origin}|{self.key}"

    def alone(self) -> Words:
        """Without what a subclass adds."""
        return Words(**{name: getattr(self, name) for name in WORD_FIELDS})


WORD_FIELDS = tuple(one.name for one in fields(Words))


class Evidence(NamedTuple):
    """One episode that speaks for a lesson. It holds none of the lesson's words."""

    found_by: FoundBy
    session: str
    event: str
    time: float
    project: str
    repo: str
    kind: str
    key: str = ""
    """The scoped key under which the rules grouped it."""
    signature: str = ""
    prompt_id: str = ""
    fix_event: str = ""
    context: str = ""
    error: str = ""
    folder: str = ""
    source: str = "observed"
    host: str = "claude"
    cost: int = 1
    sessions_needed: int = 1
    unattended: bool = False
    is_quoted: bool = False
    """Its group's or its answer's words could have been taken from this episode alone: see `Lesson.quotes`."""

    @property
    def origin(self) -> str:
        return origin_of(self.project, self.repo)

    @property
    def episode(self) -> tuple[str, str]:
        """The session, and the host's id of the call or the prompt."""
        return self.session, self.prompt_id or self.event


@dataclass(slots=True)
class Trial:
    """What the calls of one session showed: a lesson's fix was `used`, the `fix failed`, or it was `contradicted`."""

    session: str
    kind: TrialKind
    time: float
    count: int


@dataclass
class Lesson:
    """With no entry it is a candidate."""

    id: int
    author: Author
    words: Words
    file: str = ""
    entry_id: str = ""
    written: dict[str, str] = field(default_factory=dict)
    """The values as a drain last wrote them. One that differs in the file is the user's now, and is left alone."""
    filed_until: float = 0
    """The time of the latest evidence that its entry knows of."""
    is_vouched: bool = False
    """Somebody wrote or edited its entry with one of our commands, on this machine."""
    ending: Ending = ""
    successor: int = 0
    """The lesson that it was merged into."""
    evidence: list[Evidence] = field(default_factory=list)
    """In order of time, and each event once."""
    trials: list[Trial] = field(default_factory=list)

    @property
    def key(self) -> str:
        return self.words.scoped_key

    @property
    def is_judged(self) -> bool:
        return self.author is Author.JUDGE

    @property
    def is_cited(self) -> bool:
        """The judge has put an episode into it, whoever's words it has."""
        return any(item.found_by == "judge" for item in self.evidence)

    @property
    def is_from_feedback(self) -> bool:
        """It rests on review comments or CI logs, which are strangers' words."""
        return any(item.kind == "feedback" for item in self.evidence)

    @property
    def is_learned(self) -> bool:
        """The rules or the judge found it in a session."""
        return any(item.found_by in ("rules", "judge") for item in self.evidence)

    def quotes(self, item: Evidence) -> bool:
        """Whether its words could have come from this episode alone. What was merged into it had other words."""
        if self.is_cited:
            return item.is_quoted and item.found_by == "judge"
        return item.is_quoted and item.key in ("", self.key)

    @property
    def sessions(self) -> int:
        return len({item.session for item in self.evidence})

    @property
    def sessions_needed(self) -> int:
        return min((item.sessions_needed for item in self.evidence if item.sessions_needed), default=0)

    @property
    def is_proven(self) -> bool:
        return 0 < self.sessions_needed <= self.sessions

    def applies_in(self, origin: str) -> bool:
        return self.words.everywhere or self.words.origin == origin
