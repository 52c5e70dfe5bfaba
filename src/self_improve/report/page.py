"""The facts as one HTML page that loads nothing."""

from __future__ import annotations

import base64
import hashlib
from importlib.resources import files

import jinja2

from self_improve.events import clock
from self_improve.report import chart, lessons, rates, text
from self_improve.report.facts import Facts

OPENING = '<!doctype html>\n<html lang="en" data-generator="self-improve-hook report">'
"""How an earlier report is known."""


def _source(name: str) -> str:
    return files("self_improve.report").joinpath(name).read_text("utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def render(facts: Facts) -> bytes:
    style, script = _source("page.css"), _source("page.js")
    policy = f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}"
    moments = [time for row in facts.lessons for time in (*row.seen_at, row.first_served) if time]
    first, last = min(moments, default=0), max([*moments, clock.now()])
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "spans": text.spans,
        "counted": text.counted,
        "number": "{:,}".format,
        "day": clock.day,
        "across": lambda time: round(3 + 94 * (time - first) / (last - first or 1), 1),
    }
    body = environment.from_string(_source("page.html")).render(
        vars(facts),
        style=style,
        script=script,
        policy=f"{policy}; base-uri 'none'; form-action 'none'",
        chart=chart.chart(facts.periods, facts.period) if any(period.interval for period in facts.periods) else None,
        floor=chart.FLOOR,
        volume=chart.VOLUME,
        since=first,
        enough=rates.ENOUGH,
        verdicts=rates.VERDICTS,
        outcomes=lessons.OUTCOMES,
    )
    return f"{OPENING}\n{body}\n".encode(errors="replace")
