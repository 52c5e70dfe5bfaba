"""Something that is wrong in a log."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from self_improve.logs import templates
from self_improve.logs.tally import Kind
from self_improve.logs.text import shown, stamp
from self_improve.logs.timeline import Key

REPEATED, SINGLE, CASCADE = "repeated_error", "single_error", "cascade"
REGRESSION, INEFFICIENCY = "regression", "inefficiency"
SEVERITIES = CRITICAL, HIGH, MEDIUM, LOW = "critical", "high", "medium", "low"
_NAMED = 20


@dataclass
class Pattern:
    type: str
    severity: str
    kinds: list[Kind]
    """The lines that it is about, the commonest first."""
    occurrences: int
    description: str = ""
    advice: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    fixed: frozenset[Key] | None = None
    """What goes away when it is addressed, if that is not all of `kinds`."""

    @property
    def keys(self) -> frozenset[Key]:
        return frozenset(kind.key for kind in self.kinds) if self.fixed is None else self.fixed

    @property
    def rank(self) -> tuple[object, ...]:
        """An explanation comes before the errors that it explains."""
        return SEVERITIES.index(self.severity), self.type not in (CASCADE, REGRESSION), -self.occurrences

    @property
    def message(self) -> str:
        return shown(templates.headline(self.kinds[0].example))

    @property
    def modules(self) -> list[str]:
        counts: Counter[str] = Counter()
        for kind in self.kinds:
            counts[kind.module] += kind.count
        return [shown(name) for name, _ in counts.most_common() if name]

    @property
    def where(self) -> str:
        """Such as ` in db and api`, or nothing."""
        names = self.modules
        names = names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} other modules"]
        return " in " + " and ".join(filter(None, (", ".join(names[:-1]), names[-1]))) if names else ""

    def record(self) -> dict[str, Any]:
        # From the redacted words: masking first could cut a secret into pieces that no longer look like one.
        shapes = [templates.shape(shown(templates.headline(kind.example))).split(" ") for kind in self.kinds[:4]]
        is_one_message = self.type not in (CASCADE, REGRESSION) and len(set(map(len, shapes))) == 1
        columns = zip(*(shapes if is_one_message else shapes[:1]), strict=True)
        template = " ".join(words[0] if len(set(words)) == 1 else templates.ANY for words in columns)
        return {
            "type": self.type,
            "severity": self.severity,
            "description": self.description,
            "message": self.message,
            "template": template,
            "occurrences": self.occurrences,
            "affected_files": self.modules[:_NAMED],
            "first_seen": stamp(min(kind.first for kind in self.kinds)),
            "last_seen": stamp(max(kind.last for kind in self.kinds)),
            **self.details,
        }


def severity_of(count: int, lines: int) -> str:
    """How much so many errors matter in a log of so many lines."""
    share = count / max(lines, 1)
    if (count >= 10 and share >= 0.05) or (count >= 5 and share >= 0.2):
        return CRITICAL
    if count >= 100 or (count >= 3 and share >= 0.01):
        return HIGH
    return MEDIUM if count >= 2 else LOW


def commonest_first(kinds: list[Kind]) -> list[Kind]:
    return sorted(kinds, key=lambda kind: (-kind.count, kind.key))
