"""Every spelling of a level, brought down to four."""

from __future__ import annotations

import re

from self_improve.insight.record import DEBUG, ERROR, INFO, WARN

_WORDS = {
    ERROR: "error err fatal critical crit severe emerg emergency alert panic dpanic erro fata ftl crt eror fail",
    WARN: "warn warning wrn",
    INFO: "info information informational notice inf success",
    DEBUG: "debug trace verbose fine finer finest dbg dbug debu trc trce vrb silly",
}
_ONLY_IN_FIELDS = {
    ERROR: "e f a exception failure failed",
    WARN: "w",
    INFO: "i n log default note system http config ok",
    DEBUG: "d v t d1 d2 d3 d4 d5",
}
LEVELS = {
    spelling: level
    for table in (_WORDS, _ONLY_IN_FIELDS)
    for level, words in table.items()
    for word in words.split()
    for spelling in (word, word.upper(), word.title())
}
SYSLOG = (ERROR, ERROR, ERROR, ERROR, WARN, INFO, INFO, DEBUG)


def _any_of(words: list[str]) -> str:
    """Branches that share a first letter are joined, since `re` tries them one by one."""
    firsts = dict.fromkeys(word[0] for word in words)
    return "|".join(f"{first}(?:{'|'.join(word[1:] for word in words if word[0] == first)})" for first in firsts)


_ALL = sorted(" ".join(_WORDS.values()).split(), key=lambda word: word not in ("info", "error", "warn", "debug"))
SHOUTED = "(?:" + _any_of([word.upper() for word in _ALL]) + r")\b"
WORD = "(?:" + _any_of([form(word) for form in (str.upper, str.lower, str.title) for word in _ALL]) + r")\b"

_FAILED = re.compile(
    r"(?<![\w/.=-])(?<!\bno )(?<!\b0 )(?<!without )(?:errors?|fail(?:ed|ures?|s)?|fatal|panic|exception|segfault|"
    r"denied|refused|timed out|out of memory)(?![\w/-]|\.\w|[=:] ?(?:0|<?nil|null|none|false)\b)"
).search
_WARNED = re.compile(r"(?<![\w/.=-])(?<!\bno )(?<!\b0 )warn(?:ing)?(?![\w/-]|\.\w)").search
_LEADING = re.compile(rf"[\[<]?({WORD})[\]>:]").match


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
    low = message[:300].lower()
    if (
        "error" in low
        or "fa" in low
        or "exception" in low
        or "panic" in low
        or "denied" in low
        or "refused" in low
        or "out" in low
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
