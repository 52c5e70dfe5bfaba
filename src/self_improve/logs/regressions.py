"""Errors that begin, or come back, after a stretch too clean to be chance."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from self_improve.logs import chance
from self_improve.logs.tally import Kind
from self_improve.logs.timeline import Key, Timeline

_FEWEST = 3


@dataclass
class Regression:
    kinds: list[Kind]
    since: float
    clean_lines: int
    errors: int
    """From then on."""
    p_value: float
    has_returned: bool = False
    has_stopped: bool = False


def find(timeline: Timeline, patterns: list[list[Kind]]) -> list[Regression]:
    """Tries each pattern, then each module, then all errors together. The narrowest account is the one given."""
    suspects = _suspects(patterns)
    moments = defaultdict(list)
    for moment, key in timeline.errors:
        moments[key].append(moment)
    found: list[Regression] = []
    explained: set[Key] = set()
    for keys, kinds in suspects.items():
        if keys.isdisjoint(explained):
            own = sorted(moment for key in keys for moment in moments[key])
            options = filter(None, (_onset(timeline, kinds, own), _return(timeline, kinds, own)))
            best = min(options, key=lambda option: option.p_value, default=None)
            if best and best.p_value * len(suspects) <= chance.LIMIT:
                best.p_value *= len(suspects)
                best.has_stopped = _has_stopped(timeline, best, own)
                found.append(best)
                explained |= keys
    return found


def _suspects(patterns: list[list[Kind]]) -> dict[frozenset[Key], list[Kind]]:
    """The groups of errors that are large enough to test, by their keys, the narrowest first."""
    everything = [kind for kinds in patterns for kind in kinds]
    by_module = defaultdict(list)
    for kind in everything:
        by_module[kind.module].append(kind)
    suspects = {}
    for kinds in (*patterns, *(by_module[name] for name in sorted(by_module)), everything):
        if sum(kind.count for kind in kinds) >= _FEWEST:
            suspects[frozenset(kind.key for kind in kinds)] = kinds
    return suspects


def _onset(timeline: Timeline, kinds: list[Kind], moments: list[float]) -> Regression | None:
    lines = timeline.lines
    if timeline.is_timed:  # These hold even when the timeline has lost its start.
        errors, first = sum(kind.timed for kind in kinds), min(kind.first for kind in kinds)
    elif moments and len(moments) == sum(kind.count - kind.timed for kind in kinds):
        errors, first = len(moments), moments[0]
    else:
        return None
    if errors < _FEWEST:
        return None
    clean = lines.before(first)
    p_value = chance.of_none(lines.total, errors, clean)
    if 3 * clean >= lines.total and len(moments) == errors:
        # One outbreak in the middle. Any of its errors might have been the first, and this is a second look.
        outside = lines.total - (lines.until(moments[-1]) - clean)
        p_value = min(p_value, 4 * errors * chance.of_none(lines.total - 1, errors - 1, outside))
    return Regression(kinds, first, clean, errors, p_value)


def _return(timeline: Timeline, kinds: list[Kind], moments: list[float]) -> Regression | None:
    """Real errors come in bursts, so a pause counts only if it is a third of the log."""
    lines = timeline.lines
    gaps = ((lines.before(moments[at]) - lines.until(moments[at - 1]), at) for at in range(1, len(moments)))
    clean, at = max(gaps, default=(0, 0))
    if len(moments) - at < _FEWEST or 3 * clean < lines.total:
        return None
    # Any of the gaps might have been the long one, and this is the second look at the same errors.
    p_value = 4 * len(moments) * chance.of_none(lines.total, len(moments), clean)
    return Regression(kinds, moments[at], clean, len(moments) - at, p_value, has_returned=True)


def _has_stopped(timeline: Timeline, regression: Regression, moments: list[float]) -> bool:
    lines = timeline.lines
    last = max(kind.last for kind in regression.kinds) if timeline.is_timed else moments[-1]
    later, clean = lines.total - lines.before(regression.since), lines.total - lines.until(last)
    return chance.of_none(later, regression.errors, clean) <= chance.LIMIT
