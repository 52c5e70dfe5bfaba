"""Errors of one module that follow those of another, more often than chance has it and in one direction."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations

from self_improve.logs import chance
from self_improve.logs.timeline import Key, Timeline

MOST_MODULES = 40
_FEWEST = 3
_LONGEST_LAG = 300
_WINDOWS = (0, 1, 3, 10, 30, 100, 300, 1000, 10_000)
"""In lines, so that a busy hour, when everything is close in time, proves nothing. 0 is the same timestamp."""


@dataclass
class Cascade:
    cause: str
    effect: str
    causes: list[Key]
    effects: list[Key]
    """For each time that it happened, the error before and the error after."""
    expected: float
    lag: float
    """The median. With 0, the timestamps are too coarse to tell which came first."""
    p_value: float


class _Errors:
    """Those of one module."""

    def __init__(self, errors: list[tuple[float, Key]], timeline: Timeline, skipped: int) -> None:
        self.moments = [moment for moment, _ in errors]
        self.keys = [key for _, key in errors]
        self.ends = list(map(timeline.lines.until, self.moments))
        starts = list(map(timeline.lines.before, self.moments))
        self.lines = timeline.lines.total - skipped
        self.covered = {window: _covered(starts, self.ends, window, timeline.lines.total) for window in _WINDOWS}


def _covered(starts: list[int], ends: list[int], window: int, lines: int) -> int:
    """How many lines lie in the window after any of the errors."""
    total = reached = 0
    for start, end in zip(starts, ends, strict=True):
        if end + window > reached:
            total += end + window - (reached if reached > start else start + 1)
            reached = end + window
    return total - max(reached - lines, 0)


def find(timeline: Timeline) -> tuple[list[Cascade], int]:
    """Returns the cascades, and how many modules were too many to compare."""
    by_module = _errors_by_module(timeline)
    if len(by_module) < 2:
        return [], 0
    names = sorted(by_module, key=lambda name: (-len(by_module[name]), name))
    skipped = timeline.lines.before(timeline.errors[0][0]) if timeline.is_cut else 0
    modules = {name: _Errors(by_module[name], timeline, skipped) for name in names[:MOST_MODULES]}
    pairs = list(permutations(sorted(modules), 2))
    longest = _LONGEST_LAG if timeline.is_timed else math.inf
    found = {}
    for cause, effect in pairs:
        if cascade := _cascade_between(modules[cause], modules[effect], len(pairs), longest):
            found[cause, effect] = cascade
    direct = [cascade for cascade in found.values() if not _is_implied(cascade, found)]
    return direct, len(names) - len(modules)


def _errors_by_module(timeline: Timeline) -> dict[str, list[tuple[float, Key]]]:
    """The errors of each named module that has enough of them for a cascade."""
    by_module = defaultdict(list)
    for error in timeline.errors:
        by_module[error[1][2]].append(error)
    return {name: errors for name, errors in by_module.items() if name and len(errors) >= _FEWEST}


def _is_implied(cascade: Cascade, found: dict[tuple[str, str], Cascade]) -> bool:
    """By its mirror image, or by two shorter steps."""
    mirror = found.get((cascade.effect, cascade.cause))
    if mirror and not cascade.lag:
        return bool(mirror.lag) or mirror.cause < cascade.cause
    steps = [(first, found.get((first.effect, cascade.effect))) for first in found.values()]
    return any(
        first.cause == cascade.cause and second and max(first.lag, second.lag) < cascade.lag for first, second in steps
    )


def _cascade_between(cause: _Errors, effect: _Errors, pairs: int, longest: float) -> Cascade | None:
    before = [bisect_right(cause.moments, moment) - 1 for moment in effect.moments]
    distances = _distances(cause, effect, before, longest)
    p_value, window, expected = _best_window(cause, effect, sorted(distances.values()), pairs)
    if p_value > chance.LIMIT:
        return None
    followers = [own for own, distance in distances.items() if distance <= window]
    lags = sorted(effect.moments[own] - cause.moments[before[own]] for own in followers)
    if not _has_direction(cause, effect, lags):
        return None
    causes = [cause.keys[before[own]] for own in followers]
    effects = [effect.keys[own] for own in followers]
    return Cascade(causes[0][2], effects[0][2], causes, effects, expected, lags[len(lags) // 2], p_value)


def _distances(cause: _Errors, effect: _Errors, before: list[int], longest: float) -> dict[int, int]:
    """For each effect that came soon enough after the cause `before` it, the lines between the two."""
    distances = {}
    for own, other in enumerate(before):
        if other >= 0 and effect.moments[own] - cause.moments[other] <= longest:
            distances[own] = effect.ends[own] - cause.ends[other]
    return distances


def _best_window(cause: _Errors, effect: _Errors, distances: list[int], pairs: int) -> tuple[float, int, float]:
    """Of the window that chance explains worst: the p-value, its lines, and how many effects chance would put in it."""
    fewest = max(_FEWEST, min(len(cause.moments), len(effect.moments)) / 5)
    options = []
    tests = pairs
    for window in _WINDOWS:
        covered = cause.covered[window]
        if not covered:
            continue
        tests *= 2  # Each wider window gets half of the chance that is left.
        hits = bisect_right(distances, window)
        expected = len(effect.moments) * covered / cause.lines
        if hits >= max(fewest, 1.5 * expected):
            p_value = tests * chance.of_at_least(cause.lines, len(effect.moments), covered, hits)
            options.append((p_value, window, expected))
    return min(options, default=(1.0, 0, 0.0))


def _has_direction(cause: _Errors, effect: _Errors, lags: list[float]) -> bool:
    """Two modules that are merely busy in the same hour come before each other as often as after."""
    reach = lags[len(lags) * 3 // 4]
    if not reach:
        shared = set(cause.moments) & set(effect.moments)
        return len(shared) >= max(_FEWEST, 0.8 * min(len(set(cause.moments)), len(set(effect.moments))))
    after = bisect_right(lags, reach) - bisect_right(lags, 0)
    ahead = 0
    for moment in effect.moments:
        at = bisect_left(cause.moments, moment)
        ahead += at < len(cause.moments) and 0 < cause.moments[at] - moment <= reach + 1e-6
    return after >= 3 * ahead or (after >= 2 * ahead and after - ahead >= 2.5 * math.sqrt(after + ahead))
