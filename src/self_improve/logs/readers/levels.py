"""Every spelling of a level, brought down to four."""

from __future__ import annotations

import re

from self_improve.logs.record import DEBUG, ERROR, INFO, WARN

_WORDS = {
    ERROR: "error err erro eror e fatal fata ftl f critical crit crt severe emerg emergency alert a panic dpanic "
    "exception fail failed failure",
    WARN: "warn warning wrn w",
    INFO: "info information informational inf i notice note success ok log default system http config",
    DEBUG: "debug debu dbug dbg d d1 d2 d3 d4 d5 trace trce trc t verbose vrb v fine finer finest silly",
}
LEVELS = {
    spelling: level
    for level, words in _WORDS.items()
    for word in words.split()
    for spelling in (word, word.upper(), word.title())
}
SYSLOG = (ERROR, ERROR, ERROR, ERROR, WARN, INFO, INFO, DEBUG)

# In a text line. They are short and factored, since each use is compiled while the user waits.
_CAPITALS = (
    "INF(?:O|ORMATION|)|ERR(?:OR|O|)|W(?:ARN(?:ING|)|RN)|D(?:EBUG?|BG|PANIC)|TR(?:ACE|C)|F(?:ATAL?|TL|INE(?:R|ST|))"
    "|CRIT(?:ICAL|)|S(?:EVERE|UCCESS)|NOTICE|EMERG(?:ENCY|)|ALERT|PANIC|V(?:ERBOSE|RB)"
)
SHOUTED = rf"(?:{_CAPITALS})\b"
WORD = (
    rf"(?:{_CAPITALS}|[Ii]nfo(?:rmation|)|[Ee]rr(?:or|)|[Ww]arn(?:ing|)|[Dd]ebug|[Tt]race|[Ff]atal|[Cc]rit(?:ical|)"
    r"|[Nn]otice|[Vv]erbose|emerg|alert|panic)\b"
)

_FAILED = re.compile(
    r"(?<![\w/.=-])(?<!\bno )(?<!\b0 )(?<!without )(?:errors?|fail(?:ed|ures?|s)?|fatal|panic|exception|segfault|"
    r"denied|refused|timed out|out of memory)(?![\w/-]|\.\w|[=:] ?(?:0|<?nil|null|none|false)\b)"
).search
_WARNED = re.compile(r"(?<![\w/.=-])(?<!\bno )(?<!\b0 )warn(?:ing)?(?![\w/-]|\.\w)").search
_LEADING = re.compile(rf"[\[<]?({WORD})(?:[\]>:]|(?<=[A-Z]) )").match


def of_field(value: object) -> str | None:
    """Below 10 a number is syslog's, and from there on pino's and bunyan's."""
    if isinstance(value, str):
        word = value.strip().lower()
        if not (word.isascii() and word.isdigit() and len(word) < 4):
            return LEVELS.get(word.rstrip("1234"))
        value = int(word)
    if type(value) is not int or value < 0:
        return None
    if value < 8:
        return SYSLOG[value]
    if value >= 100:  # Monolog's and Google's
        return DEBUG if value < 200 else INFO if value < 300 else WARN if value < 400 else ERROR
    return DEBUG if value < 30 else INFO if value < 40 else WARN if value < 50 else ERROR


def of_status(status: int) -> str:
    return ERROR if status >= 500 else WARN if status >= 400 else INFO


def of_words(message: str) -> str:
    """For a format that has no level. Substring tests come first, being ten times quicker than the patterns."""
    if (message[1:3].isupper() or message[:1] == "[") and (stated := _LEADING(message)):
        return LEVELS[stated[1]]
    low = message[:300].lower()
    if (
        "error" in low
        or "fa" in low
        or "exception" in low
        or "panic" in low
        or "denied" in low
        or "refused" in low
        or " out" in low
    ):
        for word in (
            "error",
            "fail",
            "fatal",
            "exception",
            "panic",
            "segfault",
            "denied",
            "refused",
            "timed o",
            "out of",
        ):
            if word in low and _FAILED(low, low.find(word)):
                stated = _LEADING(message)
                return LEVELS[stated[1]] if stated else ERROR
    return WARN if "warn" in low and _WARNED(low) else INFO
