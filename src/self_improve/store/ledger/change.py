"""A proposal, and the change that applying it makes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from self_improve.store.disk.lines import Edit
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger.judged_lines import FindingKind

RULE_LENGTH = 160

ProposalKind = Literal[
    "rule", "guard", "removal", "retraction", "global",
    # Notes, and a skill's lines.
    "skill", "thesis", "ticket", "routing", "automation",
    # About an instruction file. A `finding` has nothing to apply, and only an earlier release made `stale`.
    "mend", "finding", "publication", "stale",
]  # fmt: skip
ProposalStatus = Literal["waiting", "applied", "declined", "rejected", "rolled_back", "retired"]
Decision = Literal["", "approve", "reject", "defer"]


@dataclass(frozen=True)
class Guard:
    """What a guard stops, as it was proposed or approved."""

    check: str
    paths: str = ""
    """The entry's Paths."""
    is_learned: bool = False
    """The Check is the lesson's, against the command that failed, and is no line of the entry."""
    replacement: str | None = None
    """What a rewrite puts in place of that command's first word. With None, the guard only refuses."""


@dataclass
class LineGuard:
    """A guard that enforces a line of an instruction file."""

    id: str
    file: str
    """From the top of the checkout, if it lies inside."""
    words: str
    """The line's, when it was last seen."""
    check: str
    paths: str
    others: list[str]
    """A mark of each other line that the file had then. None of those is a rewording of this one."""

    @property
    def guard(self) -> Guard:
        return Guard(self.check, self.paths)


@dataclass
class LineFinding:
    """What an audit found about the line of an instruction file that a proposal is about."""

    kind: FindingKind
    file: str
    name: str
    """The file as the user is shown it."""
    line: int
    count: int
    """The calls that the line misled, or that broke it."""
    latest: float
    """The time of the last evidence."""
    text: str = ""
    """The line's words, redacted."""
    entries: list[str] = field(default_factory=list)
    """The names of the lessons that it settles, which therefore need no rule or guard of their own."""
    is_judged: bool = False

    @property
    def summary(self) -> str:
        verbs = {
            "misleads": "misleads the agent",
            "broken": "gets broken",
            "conflicts": "conflicts",
            "stale": "is stale",
        }
        return f"{self.name}:{self.line} {verbs[self.kind]}"


@dataclass
class Proposal:
    id: str
    kind: ProposalKind
    title: str
    project: str
    """Empty if it is about the machine."""
    pattern_key: str
    evidence: list[str]
    confidence: float
    risk: str
    edit: Edit = field(default_factory=Edit)
    rule: str = ""
    entry_id: str = ""
    entry_file: str = ""
    by_hand: bool = False
    """The user worded the rule."""
    guard: Guard | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """For `global`, the new entry's `draft` and the `entries` behind it. For a removal, whether it `revokes`.

    For a publication, the `lines` by the name of their entry, and the `batch` of the files that changed together.
    """
    judged_in: str = ""
    """The project whose files the evaluator read."""
    weight: int = 0
    """How much evidence there was. One that was turned down returns only with more."""
    status: ProposalStatus = "waiting"
    """The evaluator declines, and the user rejects."""
    reason: str = ""
    """Why it has that status."""
    held: str = ""
    """Why only the user may apply it, if so."""
    was_turned_down: bool = False
    """It is held only because the user rejected it or rolled it back, and there is more evidence now."""
    is_contradicted: bool = False
    """It was declined for a line that `judged_in` loads."""
    decision: Decision = ""
    verdict: str = ""
    """The evaluator's model gave both for this weight. The verdict is the decision with its reason, for the user."""
    time: float = 0.0
    awaits_evaluator: bool = False
    """Only a model's verdict was missing at the last reflection."""
    finding: LineFinding | None = None
    lines: list[LineGuard] = field(default_factory=list)
    """Of a guard that has no entry: the written rules that it enforces."""

    @property
    def is_of_an_audit(self) -> bool:
        return bool(self.finding or self.lines)

    @property
    def is_an_adoption(self) -> bool:
        """It offers the guards that teammates have published."""
        return bool(self.lines) and not self.finding

    def is_about(self, entry: Entry) -> bool:
        return self.entry_id == entry.id and self.entry_file == str(entry.file)


@dataclass
class Change:
    """A line of the journal. It is written before the file is, so that a kill in between can be made good."""

    id: str
    time: float
    proposal: Proposal
    by: str
    """`user`, `prompt` for what they said in one, or the evaluator's name."""
    state: Literal["applying", "applied", "undoing", "undone"] = "applying"
    existed: bool = False
    after: str = ""
    """The digest of the file as we left it."""
    old_status: str = ""
    note: str = ""
    day: str = ""
    """For the note, if `--today` named one."""
