"""A proposal, and the change that applying it makes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from self_improve.store.disk.lines import Edit
from self_improve.store.entries.entry import Entry

RULE_LENGTH = 160

ProposalKind = Literal[
    "rule", "guard", "removal", "skill", "thesis", "stale", "ticket", "routing", "automation", "global", "retraction"
]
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
    """For `global`, the new entry's `draft` and the `entries` behind it. For a removal, whether it `revokes`."""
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
