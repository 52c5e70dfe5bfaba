"""The health score. No factor of it can rise when errors are added, so no count is divided by the errors."""

from __future__ import annotations

import math
from collections.abc import Set
from dataclasses import dataclass

from self_improve.logs.record import ERROR, WARN
from self_improve.logs.tally import Kind, Tally
from self_improve.logs.timeline import Key, Timeline


@dataclass(frozen=True)
class Health:
    lines: int
    errors: int
    warnings: int
    distinct: float
    burst: float

    @property
    def error_rate(self) -> float:
        return self.errors / max(self.lines, 1)

    @property
    def factors(self) -> dict[str, float]:
        return {
            "error_rate": (1 - self.error_rate) / (1 + 4 * self.error_rate),
            "diversity": 0.8 + 0.2 * 10 / (10 + self.distinct),
            "warnings": 1 - 0.3 * self.warnings / max(self.lines - self.errors, 1),
            "clustering": 0.8 + 0.2 * 5 / (5 + self.burst),
        }

    @property
    def score(self) -> int | None:
        """Rounded down, so only a spotless log has 100. An empty one has none."""
        return math.floor(100 * math.prod(self.factors.values()) + 1e-9) if self.lines else None


def measure(tally: Tally, modules: Set[str] | None = None, without: Set[Key] = frozenset()) -> Health:
    """Of these modules only, and as if the errors and warnings in `without` had never been logged."""
    kinds = [kind for kind in tally.kinds if modules is None or kind.module in modules]
    lines, counts = _counts(tally, kinds, modules, without)
    left = {kind.key for kind in kinds if kind.level == ERROR} - without
    distinct = math.inf if ERROR in tally.overflowed else len({shape for _, shape, _ in left})
    burst = max(_burst(timeline, left) for timeline in (tally.timed, tally.untimed))
    # What a cap has dropped counts in full. Otherwise one more error could push a burst out of sight.
    is_cut = modules is None and not without and (tally.timed.is_cut or tally.untimed.is_cut or distinct == math.inf)
    return Health(lines, counts[ERROR], counts[WARN], distinct, math.inf if is_cut else burst)


def _counts(tally: Tally, kinds: list[Kind], modules: Set[str] | None, without: Set[Key]) -> tuple[int, dict[str, int]]:
    """Of all lines, and of errors and warnings."""
    lines, counts = tally.lines, {ERROR: tally.errors, WARN: tally.warnings}
    if modules is not None:
        lines = sum(tally.modules[module] for module in modules)
        counts = {level: sum(kind.count for kind in kinds if kind.level == level) for level in counts}
        lines = max(lines, sum(counts.values()))
    for kind in kinds:
        if kind.key in without and kind.level in counts:
            counts[kind.level] -= kind.count
            lines -= kind.count
    return lines, counts


def _burst(timeline: Timeline, counted: Set[Key]) -> float:
    """The most that any stretch has of: its errors after the first, less 1 for 2 quiet lines or for 5 minutes."""
    moments = [moment for moment, key in timeline.errors if key in counted]
    quiet, worst, lowest = timeline.quiet, 0.0, math.inf
    for number, moment in enumerate(moments):
        height = number - (moment / 300 if timeline.is_timed else 0)
        lowest = min(lowest, height - quiet.before(moment) / 2)
        worst = max(worst, height - quiet.until(moment) / 2 - lowest)
    return round(worst, 3)
