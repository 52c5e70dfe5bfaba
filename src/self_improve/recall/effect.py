"""Whether a lesson has helped. Only what was counted: nobody can count a mistake that was not made."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.recall.catalog import KnownEntry


@dataclass(frozen=True)
class Effect:
    shown: int
    """In a brief, as a hint, at a prompt or by a guard. A rule is loaded by the host, which we do not see."""
    failures_before: int
    """Before it was first shown or became a rule."""
    failures_after: int
    fix_used: int
    contradicted: int

    def __str__(self) -> str:
        parts = [f"shown {self.shown}×", f"seen {self.failures_before}× before and {self.failures_after}× after"]
        if self.fix_used:
            parts.append(f"fix used and worked {self.fix_used}×")
        if self.contradicted:
            parts.append(f"contradicted {self.contradicted}×")
        return ", ".join(parts)


def times_shown(known: KnownEntry, by_name: dict[str, list[float]]) -> list[float]:
    """`by_name` is `Ledger.shown`."""
    return [time for name in known.names for time in by_name.get(name, ())]


def effect(known: KnownEntry, shown: list[float], promoted: float | None) -> Effect:
    start = min([*shown, *([promoted] if promoted else [])], default=float("inf"))
    before = sum(seen.time <= start for seen in known.evidence)
    return Effect(len(shown), before, len(known.evidence) - before, known.times("used"), known.contradictions)
