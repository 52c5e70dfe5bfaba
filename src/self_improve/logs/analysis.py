"""From a tally to patterns, a health score and recommendations."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from self_improve.logs import cascades, descriptions, health, regressions, templates
from self_improve.logs.health import Health
from self_improve.logs.pattern import (
    CASCADE,
    CRITICAL,
    HIGH,
    INEFFICIENCY,
    LOW,
    MEDIUM,
    REGRESSION,
    REPEATED,
    SINGLE,
    Pattern,
    commonest_first,
    severity_of,
)
from self_improve.logs.record import ERROR, WARN
from self_improve.logs.tally import MOST_KINDS, MOST_MODULES, Kind, Tally
from self_improve.logs.text import shown, stamp
from self_improve.logs.timeline import MOST_ERRORS, Key, Timeline
from self_improve.store.problem import Problem

MOST_LISTED = 100
_MOST_ADVICE = 10


@dataclass
class Analysis:
    tally: Tally
    modules: frozenset[str] | None
    """The ones in focus, if not all."""
    health: Health
    patterns: list[Pattern]
    """The worst first. Only those that are `listed` have been put into words."""
    notes: list[str]

    @property
    def listed(self) -> list[Pattern]:
        return self.patterns[:MOST_LISTED]

    @property
    def critical(self) -> list[Pattern]:
        return [pattern for pattern in self.patterns if pattern.severity == CRITICAL]

    @property
    def recommendations(self) -> list[str]:
        return [pattern.advice for pattern in distinct(self.listed)[:_MOST_ADVICE]]

    def record(self) -> dict[str, Any]:
        factors = self.health.factors if self.health.lines else {}
        return {
            "patterns": [pattern.record() for pattern in self.listed],
            "health_score": self.health.score,
            "health_factors": {name: round(factor, 4) for name, factor in factors.items()},
            "recommendations": self.recommendations,
            "summary": {
                "total_logs": self.health.lines,
                "error_count": self.health.errors,
                "warn_count": self.health.warnings,
                "unique_patterns": len(self.patterns),
                "critical_count": len(self.critical),
                "error_rate": round(self.health.error_rate, 6),
            },
            "notes": self.notes,
        }


def distinct(patterns: list[Pattern]) -> list[Pattern]:
    """Without a repeated error whose regression is there too: that is one job."""
    regressed = {pattern.keys for pattern in patterns if pattern.type == REGRESSION}
    return [pattern for pattern in patterns if pattern.type != REPEATED or pattern.keys not in regressed]


def analyse(tally: Tally, target: str = "", fixes: Mapping[str, str] | None = None) -> Analysis:
    """Finds the patterns and the health of a log, or of its `target` file. `fixes` has the known fix of a message."""
    modules = _focus(tally, target) if target and tally.lines else None
    measured = health.measure(tally, modules)
    groups = list(grouped(tally.kinds, tally.is_grouped).values())
    chains, uncompared = cascades.find(tally.timeline)
    patterns = list(_repeats(_within(groups, modules), measured.lines))
    for pattern in _regressions_and_cascades(groups, chains, tally.timeline):
        if modules is None or any(kind.module in modules for kind in pattern.kinds):
            patterns.append(pattern)
    patterns.sort(key=lambda pattern: pattern.rank)
    for pattern in patterns[:MOST_LISTED]:
        descriptions.put_into_words(pattern, (fixes or {}).get(pattern.kinds[0].shape, ""))
    return Analysis(tally, modules, measured, patterns, list(_notes(tally, len(patterns), uncompared)))


def _within(groups: list[list[Kind]], modules: frozenset[str] | None) -> list[list[Kind]]:
    """The groups, cut down to the lines of the modules in focus."""
    if modules is None:
        return groups
    narrowed = ([kind for kind in kinds if kind.module in modules] for kinds in groups)
    return [kinds for kinds in narrowed if kinds]


def _regressions_and_cascades(
    groups: list[list[Kind]], chains: list[cascades.Cascade], timeline: Timeline
) -> Iterator[Pattern]:
    errors = [kinds for kinds in groups if kinds[0].level == ERROR]
    for regression in regressions.find(timeline, errors):
        yield _regression(regression, timeline)
    known = {kind.key: kind for kinds in errors for kind in kinds}
    for chain in chains:
        if pattern := _cascade(chain, known, timeline):
            yield pattern


def grouped(kinds: list[Kind], is_grouped: bool = False) -> dict[tuple[str, str], list[Kind]]:
    """By level and template."""
    template = {} if is_grouped else templates.generalised({kind.shape for kind in kinds})
    groups = defaultdict(list)
    for kind in commonest_first(kinds):
        groups[kind.level, template.get(kind.shape, kind.shape)].append(kind)
    return groups


def is_target(module: str, target: str) -> bool:
    """`db.py` names `src/db.py`, `db.py:12`, `db` and `app.db`."""
    own, wanted = _as_a_path(module), _as_a_path(target)
    shorter = min(len(own.parts), len(wanted.parts))
    if not shorter:
        return False
    is_same_path = own.parts[-shorter:] == wanted.parts[-shorter:]
    return is_same_path or own.stem == str(wanted) or (len(own.parts) == 1 and f".{own}".endswith(f".{wanted.stem}"))


def _as_a_path(module: str) -> PurePosixPath:
    without_line = re.sub(r":\d+$", "", module)
    return PurePosixPath(without_line.replace("\\", "/").lower())


def _focus(tally: Tally, target: str) -> frozenset[str]:
    if found := frozenset(module for module in tally.modules if is_target(module, target)):
        return found
    names = sorted(filter(None, tally.modules), key=lambda name: (-tally.modules[name], name))[:8]
    known = f"Name one of its modules: {', '.join(map(shown, names))}." if names else "This log names no modules."
    raise Problem(f"No line comes from the target file {shown(target)}. {known}")


def _repeats(groups: list[list[Kind]], lines: int) -> Iterator[Pattern]:
    scattered: dict[str, list[Kind]] = defaultdict(list)
    for kinds in groups:
        count = sum(kind.count for kind in kinds)
        if kinds[0].level == ERROR:
            yield Pattern(REPEATED if count > 1 else SINGLE, severity_of(count, lines), kinds, count)
        elif count >= 3:
            yield Pattern(INEFFICIENCY, MEDIUM if 10 * count >= lines else LOW, kinds, count)
        elif kinds[0].level == WARN:
            for kind in kinds:
                scattered[kind.module].append(kind)
    yield from _scattered_warnings(scattered, lines)


def _scattered_warnings(by_module: dict[str, list[Kind]], lines: int) -> Iterator[Pattern]:
    """A pattern for each module whose rare warnings together are a tenth of the log."""
    for kinds in by_module.values():
        count = sum(kind.count for kind in kinds)
        if count >= 5 and 10 * count >= lines:
            yield Pattern(INEFFICIENCY, LOW, kinds, count, details={"distinct_messages": len(kinds)})


def _regression(found: regressions.Regression, timeline: Timeline) -> Pattern:
    details = {
        "since": stamp(found.since) if timeline.is_timed else None,
        "clean_lines": found.clean_lines,
        "returned": found.has_returned,
        "ongoing": not found.has_stopped,
        "distinct_messages": len({kind.shape for kind in found.kinds}),
        "p_value": float(f"{found.p_value:.2g}"),
    }
    is_critical = severity_of(found.errors, timeline.lines.total) == CRITICAL
    level = CRITICAL if is_critical else MEDIUM if found.has_stopped else HIGH
    return Pattern(REGRESSION, level, commonest_first(found.kinds), found.errors, details=details)


def _cascade(found: cascades.Cascade, known: dict[Key, Kind], timeline: Timeline) -> Pattern | None:
    counts = [Counter(key for key in keys if key in known) for keys in (found.causes, found.effects)]
    if not all(counts):
        return None  # A cap has dropped its messages.
    cause, effect = (known[side.most_common(1)[0][0]] for side in counts)
    details = {
        "from": shown(found.cause),
        "to": shown(found.effect),
        "then": shown(templates.headline(effect.example)),
        "lag_seconds": round(found.lag, 3) if timeline.is_timed else None,
        "expected_by_chance": round(found.expected, 1),
        "p_value": float(f"{found.p_value:.2g}"),
    }
    # An error that mostly comes by itself would still be there without the cascade.
    fixed = frozenset({cause.key, *(key for key, count in counts[1].items() if 2 * count > known[key].count)})
    level = CRITICAL if severity_of(len(found.effects), timeline.lines.total) == CRITICAL else HIGH
    return Pattern(CASCADE, level, [cause, effect], len(found.effects), details=details, fixed=fixed)


def _notes(tally: Tally, patterns: int, uncompared: int) -> Iterator[str]:
    timeline = tally.timeline
    if tally.overflowed - {"module"}:
        yield f"Over {MOST_KINDS:,} distinct messages: the rarest were dropped, so patterns may be undercounted."
    if "module" in tally.overflowed:
        yield f"Over {MOST_MODULES:,} modules: the rarest cannot be a target file."
    if timeline.is_cut:
        yield f"Over {MOST_ERRORS:,} errors: cascades and returning errors were sought among the latest only."
    if uncompared:
        yield f"Cascades were sought among the {cascades.MOST_MODULES} modules with most errors; {uncompared} left out."
    if not timeline.is_timed:
        yield "Most lines have no timestamp, so their order in the file stands for time."
    elif tally.untimed.lines.total:
        yield f"Lines with no timestamp ({tally.untimed.lines.total:,}) count, but not for cascades or regressions."
    if patterns > MOST_LISTED:
        yield f"The worst {MOST_LISTED} of {patterns:,} patterns are listed."
