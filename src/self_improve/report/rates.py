"""Failures in a hundred calls: now against before, and period by period."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from self_improve.events import clock
from self_improve.store.ledger.tally import Session, SessionDay, Tally

ENOUGH = 50
"""With fewer calls than this, no rate is given."""
_WINDOW = 2000  # Calls on each side of the comparison, which is all that `status` reads.
_SESSION_DAYS = 3  # On each side, for a verdict.
_PERIODS = 60
_Z = 1.96

VERDICTS = {
    "lower": "Fewer calls fail than before",
    "higher": "More calls fail than before",
    "unclear": "No clear change",
    "too few": "Too little to compare",
}


@dataclass(frozen=True)
class Rate:
    start: str
    end: str
    calls: int
    failures: int
    per_hundred: float | None


@dataclass(frozen=True)
class Change:
    now: Rate | None
    before: Rate | None
    verdict: str
    steps: list[float]
    """The same calls in a few parts of about equal size, the oldest first."""


@dataclass(frozen=True)
class Period:
    start: str
    calls: int
    failures: int
    mistakes: int
    """The failures that have an entry."""
    per_hundred: float | None
    mistakes_per_hundred: float | None
    interval: tuple[float, float] | None


def _per_hundred(part: int, calls: int) -> float | None:
    return round(100 * part / calls, 1) if calls >= ENOUGH else None


def _calls(session_days: Iterable[SessionDay]) -> int:
    return sum(day.calls for day in session_days)


def rate(session_days: Sequence[SessionDay]) -> Rate | None:
    if not session_days:
        return None
    calls, failures, days = (
        _calls(session_days),
        sum(day.failures for day in session_days),
        [day.day for day in session_days],
    )
    return Rate(min(days), max(days), calls, failures, _per_hundred(failures, calls))


def latest(tally: Tally, sessions: list[Session]) -> list[SessionDay]:
    """Enough for `change`."""
    found: list[SessionDay] = []
    calls = 0
    for number, session in enumerate(sessions):
        if calls >= 2 * _WINDOW and number >= 4 * _SESSION_DAYS:
            break
        own = tally.session_days(session.id)
        found += own
        calls += _calls(own)
    return found


def change(session_days: list[SessionDay]) -> Change:
    """The later half of the latest calls against the earlier half. A session's day is never split."""
    recent, calls = list[SessionDay](), 0
    for day in sorted(session_days, key=lambda session_day: (session_day.time, session_day.session), reverse=True):
        if calls >= 2 * _WINDOW and len(recent) >= 4 * _SESSION_DAYS:
            break
        recent.insert(0, day)
        calls += day.calls
    before, now = _parts(recent, 2)
    if min(_calls(before), _calls(now)) < ENOUGH:
        return Change(rate(recent), None, "too few", [])
    steps = (rate(part) for part in _parts(recent, min(12, calls // (2 * ENOUGH))))
    sure = [rate.per_hundred for rate in steps if rate and rate.per_hundred is not None]
    verdict = _verdict(before, now)
    return Change(rate(now), rate(before), verdict, sure if len(sure) > 3 and verdict != "too few" else [])


def _parts(session_days: list[SessionDay], number: int) -> list[list[SessionDay]]:
    parts: list[list[SessionDay]] = [[] for _ in range(number)]
    total, passed = _calls(session_days), 0
    for day in session_days:
        parts[int(number * (passed + day.calls / 2) / total)].append(day)
        passed += day.calls
    return parts


def _verdict(before: list[SessionDay], now: list[SessionDay]) -> str:
    freedom = min(len(before), len(now)) - 1
    if freedom + 1 < _SESSION_DAYS:
        return "too few"
    (old, old_variance), (new, new_variance) = _share(before), _share(now)
    critical = _Z + 2.4 / freedom + 4.6 / freedom**2  # Student's t at 95%, to within 3%.
    if abs(new - old) <= critical * math.sqrt(old_variance + new_variance):
        return "unclear"
    return "lower" if new < old else "higher"


def _share(session_days: list[SessionDay]) -> tuple[float, float]:
    """With its variance. Failures come in runs, so one bad afternoon counts as one observation, not as fifty."""
    calls, number = _calls(session_days), len(session_days)
    share = sum(day.failures for day in session_days) / calls
    between = sum((day.failures - share * day.calls) ** 2 for day in session_days) / calls**2 * number / (number - 1)
    return share, max(between, share * (1 - share) / calls)


def periods(session_days: list[SessionDay], mistakes: list[float]) -> tuple[str, list[Period]]:
    """By `day`, `week` or `month`, with the empty ones. `mistakes` are the times of failures that have an entry."""
    if not session_days:
        return "day", []
    unit = _unit(session_days)
    calls, failures = Counter[date](), Counter[date]()
    for day in session_days:
        start = _start(date.fromisoformat(day.day), unit)
        calls[start] += day.calls
        failures[start] += day.failures
    known = Counter(_start(date.fromisoformat(clock.day(time)), unit) for time in mistakes)
    found, at, first = list[Period](), max(calls), min(calls)
    while at >= first and len(found) < _PERIODS:
        rates = _per_hundred(failures[at], calls[at]), _per_hundred(known[at], calls[at])
        found.append(Period(str(at), calls[at], failures[at], known[at], *rates, _wilson(failures[at], calls[at])))
        at = _start(at - timedelta(1), unit)
    while not found[-1].calls:
        found.pop()
    return unit, found[::-1]


def _unit(session_days: list[SessionDay]) -> str:
    daily = Counter[str]()
    for day in session_days:
        daily[day.day] += day.calls
    span = (date.fromisoformat(max(daily)) - date.fromisoformat(min(daily))).days
    if span < 14 or (span < 45 and median(daily.values()) >= ENOUGH):
        return "day"
    return "week" if span < 7 * (_PERIODS - 1) else "month"


def _start(day: date, unit: str) -> date:
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit])


def _wilson(failures: int, calls: int) -> tuple[float, float] | None:
    if calls < ENOUGH:
        return None
    middle = (failures + _Z**2 / 2) / (calls + _Z**2)
    half = _Z * math.sqrt(failures * (calls - failures) / calls + _Z**2 / 4) / (calls + _Z**2)
    return round(100 * max(middle - half, 0), 1), round(100 * (middle + half), 1)
