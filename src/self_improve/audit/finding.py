"""One thing that is wrong with one line of an instruction file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from self_improve.audit.instruction_files import FileLine
from self_improve.events.digest import digest
from self_improve.store.ledger.judged_lines import FindingKind


@dataclass
class Finding:
    kind: FindingKind
    at: FileLine
    why: str
    """A sentence."""
    evidence: Sequence[str] = ()
    count: int = 0
    """The calls that the line misled, or that broke it."""
    latest: float = 0
    """The time of the last of those calls."""
    mended: str | None = None
    """The line as it should be. Empty if it should go, and None if we cannot tell."""
    check: str = ""
    """Of the guard that would enforce the line."""
    entries: list[str] = field(default_factory=list)
    """The names of the lessons that the finding settles, which therefore need no rule or guard of their own."""
    is_judged: bool = False


def id_of(project: str, kind: FindingKind, at: FileLine) -> str:
    """The id of a finding's proposal, which is the same in each audit."""
    return digest(f"{project} {kind} {at.name}")[:12]
