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
    """Sets the pattern's description and advice. The advice ends with the known `fix`, or with a first step."""
    if pattern.type == CASCADE:
        description, advice = _cascade(pattern)
    elif pattern.type == REGRESSION:
        description, advice = _regression(pattern)
    elif pattern.type == INEFFICIENCY:
        description, advice = _inefficiency(pattern)
    else:
        description, advice = _error(pattern)
    step = f"Known fix: {shown(fix)}" if fix else first_step(pattern.message)
    pattern.description = description
    pattern.advice = f"{advice} {step}".rstrip()


def first_step(message: str) -> str:
    lower = message.lower()
    return next((step for signs, step in _FIRST_STEPS if re.search(signs, lower)), "")


def _quoted(pattern: Pattern) -> str:
    others = pattern.details.get("distinct_messages", 1) - 1
    if others:
        return f'"{pattern.message}" and {count(others, "other message")}'
    return f'"{pattern.message}"'


def _error(pattern: Pattern) -> tuple[str, str]:
    quote, where, often = _quoted(pattern), pattern.where, times(pattern.occurrences)
    verb = "Look into" if pattern.type == SINGLE else "Fix"
    return f"{quote}{where}, {often}", f"{verb} {quote}{where} ({often})."


def _inefficiency(pattern: Pattern) -> tuple[str, str]:
    quote, where, often = _quoted(pattern), pattern.where, times(pattern.occurrences)
    if pattern.kinds[0].level == INFO or RETRY.search(pattern.message):
        return (
            f"Retries{where}: {quote}, {often}",
            f"Cut the retries{where} ({quote}, {often}): find why the first try fails, and cap the attempts.",
        )
    return (
        f"Warnings{where}: {quote}, {often}",
        f"Remove the cause of the warning {quote}{where} ({often}), or log it lower if it is expected.",
    )


def _regression(pattern: Pattern) -> tuple[str, str]:
    quote, where, often = _quoted(pattern), pattern.where, times(pattern.occurrences)
    facts = pattern.details
    began = "came back" if facts["returned"] else "began"
    if facts["since"]:
        began += f" at {facts['since']}"
    description = f"{quote}{where} {began} after {facts['clean_lines']:,} lines without, and came {often}"
    if not facts["ongoing"]:
        description += "; it has stopped"
    return description, f"Find what changed{where} just before {quote} {began}, and fix or revert it."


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
