"""A plan of what to improve first, under one of five strategies."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from self_improve.logs import health
from self_improve.logs.analysis import Analysis, distinct
from self_improve.logs.pattern import CASCADE, CRITICAL, HIGH, INEFFICIENCY, LOW, MEDIUM, REGRESSION, SINGLE, Pattern
from self_improve.logs.text import shown
from self_improve.logs.timeline import Key

RELIABILITY, PERFORMANCE, ARCHITECTURE = "reliability", "performance", "architecture"
_RISKS = (LOW, MEDIUM, HIGH)
_MOST = 10


@dataclass
class Step:
    priority: str
    category: str
    risk: str
    description: str
    modules: list[str]
    fixes: frozenset[Key] = frozenset()

    def record(self) -> dict[str, Any]:
        return {
            "priority": self.priority,
            "category": self.category,
            "description": self.description,
            "affected_files": self.modules,
            "risk": self.risk,
        }


def _step(pattern: Pattern) -> Step:
    category = {CASCADE: ARCHITECTURE, INEFFICIENCY: PERFORMANCE}.get(pattern.type, RELIABILITY)
    # A change is the riskier the more modules it touches.
    risk = _RISKS[min(max(len(pattern.modules) - 1, 0), 2)]
    return Step(pattern.severity, category, risk, pattern.advice, pattern.modules[:20], pattern.keys)


def _errors(analysis: Analysis) -> list[Pattern]:
    return [pattern for pattern in distinct(analysis.listed) if pattern.type != INEFFICIENCY]


def _repair_only(analysis: Analysis) -> list[Step]:
    """What is critical, or else the one worst thing that is high."""
    errors = _errors(analysis)
    chosen = [pattern for pattern in errors if pattern.severity == CRITICAL]
    if not chosen and errors and errors[0].severity == HIGH:
        chosen = errors[:1]
    return list(map(_step, chosen[:_MOST]))


def _harden(analysis: Analysis) -> list[Step]:
    """Every error, down to the single ones, and a safeguard for the worst."""
    errors = _errors(analysis)[:_MOST]
    return [*map(_step, errors), *map(_safeguard, [pattern for pattern in errors if pattern.type != SINGLE][:3])]


def _safeguard(pattern: Pattern) -> Step:
    if pattern.type == CASCADE:
        words = f"Put a timeout and a circuit breaker between {pattern.details['to']} and {pattern.details['from']}."
    elif pattern.type == REGRESSION:
        words = f'Add a test that fails on "{pattern.message}"{pattern.where}, and run `gate` before each deploy.'
    else:
        words = f'Alert on "{pattern.message}"{pattern.where}, so that it cannot come back unseen.'
    return Step(LOW, RELIABILITY, LOW, words, pattern.modules[:20])


def _balanced(analysis: Analysis) -> list[Step]:
    """Repairs and improvements by turns."""
    recurring = [pattern for pattern in distinct(analysis.listed) if pattern.type != SINGLE]
    steps = list(map(_step, recurring or analysis.listed))
    repairs = [step for step in steps if step.category == RELIABILITY][: _MOST // 2]
    others = [step for step in steps if step.category != RELIABILITY][: _MOST // 2]
    return list(filter(None, chain.from_iterable(zip_longest(repairs, others))))


def _innovate(analysis: Analysis) -> list[Step]:
    """Design and speed first. Of the repairs, only the critical ones."""
    steps = list(map(_step, distinct(analysis.listed)))
    ahead = [*(step for step in steps if step.category != RELIABILITY), *_redesigns(analysis)][: _MOST - 3]
    urgent = [step for step in steps if step.category == RELIABILITY and step.priority == CRITICAL][:3]
    return [*ahead, *_room_to_grow(analysis), *urgent]


def _redesigns(analysis: Analysis) -> Iterator[Step]:
    """A step for each module that fails in three ways or more."""
    by_module = defaultdict(list)
    for pattern in analysis.listed:
        if pattern.type not in (CASCADE, REGRESSION, INEFFICIENCY):
            for module in filter(None, dict.fromkeys(kind.module for kind in pattern.kinds)):
                by_module[module].append(pattern)
    for module, patterns in by_module.items():
        if len(patterns) >= 3:
            yield _redesign(module, patterns, analysis.tally.is_grouped)


def _redesign(module: str, patterns: list[Pattern], is_from_the_ledger: bool) -> Step:
    name = shown(module)
    if is_from_the_ledger:  # Its modules are other people's programs.
        what, risk = f"Write a skill on how to use {name} here", LOW
    else:
        what, risk = f"Redesign {name}", HIGH
    typical = min(patterns, key=lambda pattern: pattern.kinds[0].module != module)
    words = f'{what}: it fails in {len(patterns)} ways, such as "{typical.message}".'
    fixes = frozenset(key for pattern in patterns for key in pattern.keys if key[2] == module)
    return Step(MEDIUM, ARCHITECTURE, risk, words, [name], fixes)


def _room_to_grow(analysis: Analysis) -> Iterator[Step]:
    lines, troubled = analysis.tally.modules, {kind.module for kind in analysis.tally.kinds}
    sound = [name for name in analysis.modules or lines if name and name not in troubled and lines[name] >= 10]
    if sound and not analysis.tally.is_grouped:
        name = min(sound, key=lambda name: (-lines[name], name))
        words = f"Build new features on {shown(name)} first: {lines[name]:,} lines, and no error or warning."
        yield Step(LOW, ARCHITECTURE, MEDIUM, words, [shown(name)])


_PLANS: dict[str, Callable[[Analysis], list[Step]]] = {
    "balanced": _balanced,
    "innovate": _innovate,
    "harden": _harden,
    "repair-only": _repair_only,
}
STRATEGIES = ("auto", *_PLANS)


def _automatic(analysis: Analysis, score: int) -> str:
    if score < 40 and analysis.critical:
        return "repair-only"
    if score < 70:
        return "harden"
    if score < 90 or any(pattern.type != SINGLE for pattern in _errors(analysis)):
        return "balanced"
    return "innovate"


def propose(analysis: Analysis, asked: str) -> dict[str, Any]:
    score = analysis.health.score
    strategy = _automatic(analysis, score) if asked == "auto" and score is not None else asked
    steps = _PLANS[strategy](analysis) if score is not None else []
    after = health.measure(analysis.tally, analysis.modules, _fixed_by(steps))
    projected = None if score is None else after.score if after.lines else 100
    listed = [step.record() for step in steps]
    estimate = "unknown" if score is None or projected is None else f"{score} → {projected} ({projected - score:+})"
    plan = repr((strategy, listed, analysis.health)).encode("utf-8", "replace")
    return {
        "evolution_id": "evo-" + hashlib.sha256(plan).hexdigest()[:12],
        "strategy": strategy,
        "requested_strategy": asked,
        "recommendations": listed,
        "risk_assessment": _risk(analysis, steps),
        "estimated_improvement": estimate,
        "health_score": score,
        "projected_health_score": projected,
        "notes": analysis.notes,
    }


def _fixed_by(steps: list[Step]) -> frozenset[Key]:
    return frozenset(key for step in steps for key in step.fixes)


def _risk(analysis: Analysis, steps: list[Step]) -> dict[str, Any]:
    if analysis.health.score is None:
        return {"level": "unknown", "factors": ["There are no log entries to judge by."]}
    fixed = _fixed_by(steps)
    left = sum(not pattern.keys <= fixed for pattern in analysis.critical)
    risks = [step.risk for step in steps]
    high, medium = risks.count(HIGH), risks.count(MEDIUM)
    factors = (
        (HIGH, left, f"Critical patterns that this plan leaves: {left}."),
        (HIGH, high, f"Changes that redesign a module, or touch three or more: {high}."),
        (MEDIUM, medium, f"Changes that add a feature, or touch two modules: {medium}."),
        (MEDIUM, steps and analysis.health.score < 40, "The system is unstable, so a change is hard to verify."),
    )
    present = [(level, words) for level, holds, words in factors if holds]
    return {"level": present[0][0] if present else LOW, "factors": [words for _, words in present]}
