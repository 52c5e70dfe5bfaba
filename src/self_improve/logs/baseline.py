"""What a deploy has to meet."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from self_improve.logs.analysis import Analysis
from self_improve.logs.pattern import REGRESSION, Pattern
from self_improve.logs.text import shown
from self_improve.store.disk import files, json_file
from self_improve.store.problem import Refused

SCORE, CRITICAL, RATE = "baseline_health_score", "critical_patterns_threshold", "error_rate_threshold"
REGRESSIONS = "block_on_regression"
DEFAULT = {SCORE: 75, CRITICAL: 0, RATE: 0.01, REGRESSIONS: True}
_WANTED = {
    SCORE: (100, "a number from 0 to 100"),
    CRITICAL: (math.inf, "a number, 0 or more"),
    RATE: (1, "a share from 0 to 1, such as 0.01 for 1%"),
    REGRESSIONS: (True, "true or false"),
}


def load(file: Path) -> dict[str, Any]:
    """Strict, since a misspelt field would let everything through."""
    way_out = "Correct it, or write a new one with `gate FILE --save-baseline`."
    if not file.exists():
        raise Refused(f"{file}: there is no such baseline. Write one with `gate FILE --save-baseline {file}`.")
    given = json_file.parse(files.read(file), file)
    given = {name: value for name, value in given.items() if not name.startswith(("_", "$"))}
    for name, value in given.items():
        if name not in _WANTED:
            raise Refused(f'{file}: "{shown(name)}" is none of a baseline\'s fields: {", ".join(_WANTED)}. {way_out}')
        most, wanted = _WANTED[name]
        if type(value) not in ((bool,) if name == REGRESSIONS else (int, float)) or not 0 <= value <= most:
            raise Refused(f'{file}: "{name}" must be {wanted}, not {shown(repr(value), 60)}. {way_out}')
    if not given:
        raise Refused(f"{file}: it sets none of {', '.join(_WANTED)}. {way_out}")
    return {name: given[name] for name in _WANTED if name in given}


def of(analysis: Analysis) -> dict[str, Any]:
    rate = math.ceil(analysis.health.error_rate * 10_000) / 10_000
    return {SCORE: analysis.health.score, CRITICAL: len(analysis.critical), RATE: rate, REGRESSIONS: True}


def save(file: Path, baseline: dict[str, Any]) -> None:
    """A slip such as `gate --save-baseline app.log` must not cost the log."""
    old = ""
    if file.exists():
        old = files.read(file) if file.is_file() and file.stat().st_size < 1 << 16 else "?"
        if old.strip() and not (old.lstrip().startswith("{") and any(f'"{name}"' in old for name in _WANTED)):
            raise Refused(f"{file} is there already, and is not a baseline that can be replaced. Choose another name.")
    files.write(file, json_file.render(baseline, old).encode())


def reasons(analysis: Analysis, baseline: dict[str, Any]) -> Iterator[str]:
    """Why the deploy is blocked. What the baseline leaves out is not checked."""
    health, critical = analysis.health, analysis.critical
    if health.score is None:
        yield "There are no log entries, so nothing shows that it is healthy."
        return
    if health.score < baseline.get(SCORE, 0):
        yield f"The health score is {health.score}, below the baseline's {baseline[SCORE]:g}."
    if health.error_rate > baseline.get(RATE, 1) + 1e-12:
        share = f"{100 * health.error_rate:.4g}% ({health.errors:,} of {health.lines:,})"
        yield f"The error rate is {share}, above the baseline's {100 * baseline[RATE]:g}%."
    if len(critical) > baseline.get(CRITICAL, math.inf):
        allowed = f"where the baseline allows {baseline[CRITICAL]:g}"
        yield f"Critical patterns: {len(critical)}, {allowed}. The worst: {critical[0].description}."
    if baseline.get(REGRESSIONS):
        yield from (f"Regression: {_about(pattern)}." for pattern in analysis.patterns if pattern.type == REGRESSION)


def _about(pattern: Pattern) -> str:
    return pattern.description or f'"{pattern.message}"{pattern.where}'
