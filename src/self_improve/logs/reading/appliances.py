"""The layouts of single systems, known from Loghub: three supercomputers, a phone app and a proxy."""

from __future__ import annotations

import re

from self_improve.logs.reading.layout import reader
from self_improve.logs.reading.levels import of_words
from self_improve.logs.reading.syslog import PROGRAM
from self_improve.logs.reading.times import CLOCK, DAYS, LAST, MINUTES, MONTH
from self_improve.logs.record import Record

_NODE = r"\S{1,20} (\d{9,10}) \d{4}\.\d\d\.\d\d \S{1,60} "
_THUNDERBIRD = re.compile(rf"{_NODE}{MONTH} [ \d]?\d [\d:]{{8}} \S{{1,80}} (?:{PROGRAM}|)", re.ASCII).match
_LOS_ALAMOS = re.compile(r"\d{1,10} \S{1,60} (\S{1,60}) \S{1,60} (\d{10}) -?\d ", re.ASCII).match
_HEALTH_APP = re.compile(r"(\d{6,8})-(\d\d?:\d\d?):(\d\d?):(\d{1,3})\|([^|]{1,80})\|\d{1,10}\|", re.ASCII).match


def _thunderbird(line: str) -> Record | None:
    if not (found := _THUNDERBIRD(line)):
        return None
    message = line[found.end() :].strip()
    return float(found[1]), of_words(message), message, found[2] or ""


def _los_alamos(line: str) -> Record | None:
    if not (found := _LOS_ALAMOS(line)):
        return None
    message = line[found.end() :].strip()
    return float(found[2]), of_words(message), message, found[1]


def _health_app(line: str) -> Record | None:
    if not (found := _HEALTH_APP(line)):
        return None
    day, minute, second, milli, module = found.groups()
    message = line[found.end() :].strip()
    time = DAYS[day] + MINUTES[minute] + int(second) + int(milli) / 1000
    return time if 0.0 <= time < LAST else None, of_words(message), message, module


READERS = (
    reader(  # Blue Gene/L
        r"\S{1,20} \d{9,10} [\d.]{10} \S{1,60} "
        r"(?P<day>\d{4}-\d\d-\d\d)-(?P<minute>\d\d\.\d\d)\.(?P<second>\d\d\.\d{6}) ",
        r"\S{1,60} \S{1,20} (?P<module>\S{1,40}) (?P<level>[A-Z]{4,9})",
    ),
    _thunderbird,
    _los_alamos,
    _health_app,
    reader(rf"\[(?P<day>\d\d\.\d\d) {CLOCK}\] ", r"(?P<module>\S{1,80}(?: \*64|)) - ", ""),  # Proxifier
)
