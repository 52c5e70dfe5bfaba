"""What we add to the model's context."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from self_improve.hosts import bundled_skill, launch
from self_improve.store.disk import files
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.tally import Session
from self_improve.text.markdown import front_matter

SESSIONS = 100
"""Costs are those of the latest sessions."""


@dataclass(frozen=True)
class Added:
    hook: str
    times: int
    bytes: int


@dataclass(frozen=True)
class Context:
    sessions: int
    recorded_sessions: int
    """Those with a record. In the others the hooks said nothing, or did not run, or kept no count yet."""
    hooks: list[Added]
    hook_bytes: int | None
    """The mean of the recorded sessions. Like the next two, it is for one session."""
    skill_bytes: int
    rule_bytes: int
    bytes: int | None


def context(book: Ledger, sessions: list[Session], project: str | None) -> Context:
    """With no project, only the rules that every project loads are counted."""
    times, sizes, recorded = Counter[str](), Counter[str](), 0
    for session in sessions[:SESSIONS]:
        rows = book.tally.context(session.id)
        recorded += bool(rows)
        for hook, number, size in rows:
            times[hook] += number
            sizes[hook] += size
    rules = {
        change.proposal.edit.new for change in book.journal.in_force("rule") if change.proposal.project in ("", project)
    }
    rule_bytes, skill_bytes = sum(len(line.encode(errors="replace")) for line in rules), _skill_bytes()
    mean = round(sizes.total() / recorded) if recorded else None
    hooks = [Added(hook, times[hook], size) for hook, size in sizes.most_common()]
    total = None if mean is None else mean + skill_bytes + rule_bytes
    return Context(len(sessions[:SESSIONS]), recorded, hooks, mean, skill_bytes, rule_bytes, total)


def _skill_bytes() -> int:
    """A host lists each skill's description in every session, and reads the rest only on demand."""
    text = files.read(Path(launch.shipped(), "skills", bundled_skill.NAME, "SKILL.md"))
    return len((front_matter.as_written(text, "description") or "").encode())
