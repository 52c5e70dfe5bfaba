"""What a pattern is called, and what to do about it."""

from __future__ import annotations

import re

from self_improve.logs.pattern import CASCADE, INEFFICIENCY, REGRESSION, SINGLE, Pattern
from self_improve.logs.record import INFO
from self_improve.logs.tally import RETRY
from self_improve.logs.text import shown, times
from self_improve.text.language.plurals import count

_FIRST_STEPS = (
    (r"rate.?limit|too many requests|quota|\b429\b", "Slow the callers down, and back off between tries."),
    (r"out of memory|\boom|heap space|memoryerror", "Find what grows, before raising the memory limit."),
    (r"no space|disk (?:is )?full|enospc", "Free the disk, and find what fills it."),
    (r"deadlock|lock wait|is locked", "Shorten the transactions, and take locks in one order."),
    (r"pool.{0,20}exhausted|too many (?:connections|open)", "Look for a leak, before enlarging the pool."),
    (r"timed? ?out", "Find what it waits for, before raising the limit."),
    (r"refused|unreachable|econnreset|connection (?:reset|lost)", "Check that the service is up, and its address."),
    (r"unauthori[sz]ed|forbidden|denied|authentication", "Check the credentials and what they may do."),
    (r"nullpointer|nonetype|of (?:undefined|null)|keyerror", "Find where the missing value comes from."),
    (r"no such file|enoent|no module|not found", "Check the name, and that it is there by then."),
)


def put_into_words(pattern: Pattern, fix: str) -> None:
    quote, where, often = f'"{pattern.message}"', pattern.where, times(pattern.occurrences)
    others = pattern.details.get("distinct_messages", 1) - 1
    quote += f" and {count(others, 'other message')}" if others else ""
    step = f"Known fix: {shown(fix)}" if fix else first_step(pattern.message)
    if pattern.type == CASCADE:
        description, advice = _cascade(pattern)
    elif pattern.type == REGRESSION:
        facts = pattern.details
        began, since = "came back" if facts["returned"] else "began", f" at {facts['since']}" if facts["since"] else ""
        description = f"{quote}{where} {began}{since} after {facts['clean_lines']:,} lines without, and came {often}"
        description += "" if facts["ongoing"] else "; it has stopped"
        advice = f"Find what changed{where} just before {quote} {began}{since}, and fix or revert it."
    elif pattern.type != INEFFICIENCY:
        description = f"{quote}{where}, {often}"
        advice = f"{'Look into' if pattern.type == SINGLE else 'Fix'} {quote}{where} ({often})."
    elif pattern.kinds[0].level == INFO or RETRY.search(pattern.message):
        description = f"Retries{where}: {quote}, {often}"
        advice = f"Cut the retries{where} ({quote}, {often}): find why the first try fails, and cap the attempts."
    else:
        description = f"Warnings{where}: {quote}, {often}"
        advice = f"Remove the cause of the warning {quote}{where} ({often}), or log it lower if it is expected."
    pattern.description, pattern.advice = description, f"{advice} {step}".rstrip()


def first_step(message: str) -> str:
    lower = message.lower()
    return next((step for signs, step in _FIRST_STEPS if re.search(signs, lower)), "")


def _cascade(pattern: Pattern) -> tuple[str, str]:
    facts = pattern.details
    cause, effect = f'{facts["from"]} ("{pattern.message}")', f'{facts["to"]} ("{facts["then"]}")'
    often = f"{times(pattern.occurrences)} where chance would give {facts['expected_by_chance']:g}"
    if facts["lag_seconds"] == 0:
        return (
            f"{cause} and {effect} fail at the same moment, {often}",
            f"Find what ties {cause} to {effect}. Finer timestamps would show which fails first.",
        )
    lag = f" by about {facts['lag_seconds']:g} s" if facts["lag_seconds"] else ""
    return (
        f"Errors in {effect} follow those in {cause}{lag}, {often}",
        f"Start with {cause}: {effect} fails after it, and should be made to survive that.",
    )
