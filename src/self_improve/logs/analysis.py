"""From a tally to patterns, a health score and recommendations."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from self_improve.logs import cascades, health, regressions, severity, templates, wording
from self_improve.logs.health import Health
from self_improve.logs.pattern import CASCADE, INEFFICIENCY, REGRESSION, REPEATED, SINGLE, Pattern, commonest_first
from self_improve.logs.record import ERROR, WARN
from self_improve.logs.severity import CRITICAL, HIGH, LOW, MEDIUM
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
        return [it for it in self.patterns if it.severity == CRITICAL]

    @property
    def recommendations(self) -> list[str]:
        return [it.advice for it in distinct(self.listed)[:_MOST_ADVICE]]

    def record(self) -> dict[str, Any]:
        return {
            "patterns": [it.record() for it in self.listed],
            "health_score": self.health.score,
            "health_factors": {name: round(it, 4) for name, it in self.health.factors.items() if self.health.lines},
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
    regressed = {it.keys for it in patterns if it.type == REGRESSION}
    return [it for it in patterns if it.type != REPEATED or it.keys not in regressed]


def analyse(tally: Tally, target: str = "", fixes: Mapping[str, str] | None = None) -> Analysis:
    """`fixes` holds what is known to fix a message."""
    modules = _focus(tally, target) if target and tally.lines else None
    measured, timeline = health.measure(tally, modules), tally.timeline
    groups = list(grouped(tally.kinds, tally.is_grouped).values())
    errors = [kinds for kinds in groups if kinds[0].level == ERROR]
    if modules is not None:
        groups = [own for kinds in groups if (own := [kind for kind in kinds if kind.module in modules])]
    chains, uncompared = cascades.find(timeline)
    known = {kind.key: kind for kinds in errors for kind in kinds}
    patterns = [
        *_repeats(groups, measured.lines),
        *(_regression(it, timeline) for it in regressions.find(timeline, errors)),
        *filter(None, (_cascade(it, known, timeline) for it in chains)),
    ]
    patterns = [it for it in patterns if modules is None or any(kind.module in modules for kind in it.kinds)]
    patterns.sort(key=lambda it: it.rank)
    for pattern in patterns[:MOST_LISTED]:
        wording.put_into_words(pattern, (fixes or {}).get(pattern.kinds[0].shape, ""))
    return Analysis(tally, modules, measured, patterns, list(_notes(tally, len(patterns), uncompared)))


def grouped(kinds: list[Kind], is_grouped: bool = False) -> dict[tuple[str, str], list[Kind]]:
    """By level and template."""
    template = {} if is_grouped else templates.generalised({kind.shape for kind in kinds})
    groups = defaultdict(list)
    for kind in commonest_first(kinds):
        groups[kind.level, template.get(kind.shape, kind.shape)].append(kind)
    return groups


def is_target(module: str, target: str) -> bool:
    """`db.py` names `src/db.py`, `db.py:12`, `db` and `app.db`."""
    own, wanted = (PurePosixPath(re.sub(r":\d+$", "", it).replace("\\", "/").lower()) for it in (module, target))
    shorter = min(len(own.parts), len(wanted.parts))
    if not shorter:
        return False
    is_same_path = own.parts[-shorter:] == wanted.parts[-shorter:]
    return is_same_path or own.stem == str(wanted) or (len(own.parts) == 1 and f".{own}".endswith(f".{wanted.stem}"))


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
            yield Pattern(REPEATED if count > 1 else SINGLE, severity.of(count, lines), kinds, count)
        elif count >= 3:
            yield Pattern(INEFFICIENCY, MEDIUM if 10 * count >= lines else LOW, kinds, count)
        elif kinds[0].level == WARN:
            for kind in kinds:
                scattered[kind.module].append(kind)
    for kinds in scattered.values():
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
    is_critical = severity.of(found.errors, timeline.lines.total) == CRITICAL
    level = CRITICAL if is_critical else MEDIUM if found.has_stopped else HIGH
    return Pattern(REGRESSION, level, commonest_first(found.kinds), found.errors, details=details)


def _cascade(found: cascades.Cascade, known: dict[Key, Kind], timeline: Timeline) -> Pattern | None:
    counts = [Counter(key for key in keys if key in known) for keys in (found.causes, found.effects)]
    if not all(counts):
        return None  # A cap has dropped its messages.
    cause, effect = (known[it.most_common(1)[0][0]] for it in counts)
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
    level = CRITICAL if severity.of(len(found.effects), timeline.lines.total) == CRITICAL else HIGH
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
