"""Where the marks of the charts go. Across is in percent and down in pixels, so text keeps its size on a phone."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from self_improve.report.rates import Period

TOP, FLOOR, VOLUME = 12, 190, 34
_BLOCKS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Column:
    period: Period
    x: float
    volume: float
    label: str
    failures: float | None = None
    mistakes: float | None = None
    interval: tuple[float, ...] = ()


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    width: float
    """Of a bar."""
    grid: list[tuple[float, str]]
    joins: list[tuple[Column, Column]]
    """Only neighbours that both have enough calls: a line across a gap would draw a trend that nobody counted."""


def chart(periods: list[Period], unit: str) -> Chart:
    highest = max(
        [1, *(max(period.interval[1], period.mistakes_per_hundred or 0) for period in periods if period.interval)]
    )
    step = next((multiple for multiple in (1, 2, 5, 10, 20) if highest <= 5 * multiple), 25)
    ceiling, busiest = step * math.ceil(highest / step), max(period.calls for period in periods)
    needs_year = unit == "month" or (unit == "week" and len(periods) > 26)
    every = math.ceil(len(periods) / (4 if needs_year else 5))

    def y(value: float) -> float:
        return round(FLOOR - (FLOOR - TOP) * value / ceiling, 1)

    def column(at: int, it: Period) -> Column:
        day = date.fromisoformat(it.start)
        label = "" if at % every != every // 2 else f"{day:%b %Y}" if needs_year else f"{day.day} {day:%b}"
        x, volume = round(100 * (at + 0.5) / len(periods), 2), round(max(VOLUME * it.calls / busiest, 2), 1)
        if it.per_hundred is None or it.mistakes_per_hundred is None or not it.interval:
            return Column(it, x, volume, label)
        return Column(it, x, volume, label, y(it.per_hundred), y(it.mistakes_per_hundred), tuple(map(y, it.interval)))

    columns = [column(at, period) for at, period in enumerate(periods)]
    joins = [(left, right) for left, right in pairwise(columns) if left.interval and right.interval]
    grid = [(y(value), str(value)) for value in range(0, ceiling + 1, step)]
    return Chart(columns, round(min(60 / len(periods), 4), 2), grid, joins)


def sparkline(values: list[float]) -> str:
    """From zero, so that a small wobble looks small."""
    top = max(values, default=0) or 1
    return "".join(_BLOCKS[round(value / top * (len(_BLOCKS) - 1))] for value in values)
