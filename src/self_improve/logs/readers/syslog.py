"""Syslog, as RFC 3164 and RFC 5424 have it and as it lands in /var/log."""

from __future__ import annotations

import re

from self_improve.logs.readers.application import dated
from self_improve.logs.readers.layout import reader
from self_improve.logs.readers.levels import SYSLOG
from self_improve.logs.readers.times import CLOCK, MONTH, seconds
from self_improve.logs.record import Record

PROGRAM = r"(?P<module>[^\[:]{1,100})(?:\[\d{1,10}\](?: \([^)]{0,150}\)|)|):(?: |$)"

_traditional = reader(
    rf"(?P<day>{MONTH} [ \d]?\d(?: \d{{4}}|)) {CLOCK} ",
    rf"\S{{1,100}} [a-z\d]{{3,8}}\.(?P<level>emerg|alert|crit|err|warn|warning|notice|info|debug) {PROGRAM}",  # BusyBox
    rf"[^\s:]{{1,100}} {{1,3}}{PROGRAM}",
    r"(?P<module>[^\s\[:]{1,100})(?:\[\d{1,10}\]|): ",
    r"\S{1,100} ",
    "",
)
_PRIORITY = re.compile(r"<(\d{1,3})>", re.ASCII).match
_DATA = r'\[(?:[^\]"]|"(?:[^"\\]|\\.){0,2000}"){0,2000}\]'
_MODERN = re.compile(rf"<(\d{{1,3}})>1 (\S+) \S+ (\S+) \S+ \S+ (?:-|(?:{_DATA}){{1,20}})(?: |$)", re.ASCII).match


def _with_priority(line: str) -> Record | None:
    if found := _MODERN(line):
        priority, time, program = found.groups()
        return seconds(time), SYSLOG[int(priority) & 7], line[found.end() :].strip(), program.strip("-")
    if (found := _PRIORITY(line)) and (record := _traditional(line[found.end() :]) or dated(line[found.end() :])):
        return record[0], SYSLOG[int(found[1]) & 7], record[2], record[3]
    return None


READERS = (_traditional, _with_priority)
