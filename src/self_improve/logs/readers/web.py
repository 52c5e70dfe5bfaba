"""Access logs in the common and combined formats, and Apache's error log. nginx's is in `application`."""

from __future__ import annotations

import re

from self_improve.logs.readers.layout import reader
from self_improve.logs.readers.levels import of_status
from self_improve.logs.readers.times import CLOCK, DAYS, LAST, MINUTES, MONTH, WEEKDAY, shift
from self_improve.logs.record import Record

_ACCESS = re.compile(
    r"(?:\S{1,200} ){3,4}\[(\d\d/\w{3}/\d{4})[: ](\d\d:\d\d):(\d\d)( [+-]\d{4}|)\] "
    r'"([^"\\]*(?:\\.[^"\\]*){0,2000})" (\d{3})\b',
    re.ASCII,
).match
_APACHE = re.compile(rf"\[{WEEKDAY} ({MONTH} [ \d]\d) ([\d:.]{{8,18}}) (\d{{4}})\] ", re.ASCII).match
_after_year = reader(
    rf"(?P<day>{MONTH} [ \d]\d \d{{4}}) {CLOCK} ",
    r"\[(?:(?P<module>\w{0,40}):|)(?P<level>[a-z]{3,9})\d?\] (?:\[pid [^\]]{1,60}\] |)",
    "",
)


def _access(line: str) -> Record | None:
    """The module is the path's first part. The query is left out: it varies, and may hold a token."""
    found = _ACCESS(line)
    if found is None:
        return None
    day, minute, second, zone, request, status = found.groups()
    time = DAYS[day] + MINUTES[minute] + int(second) + shift(minute, zone)
    request = request.partition(" HTTP/")[0].partition("?")[0]
    _, slash, path = request.partition(" /")
    module = "/" + path.partition("/")[0] if slash else ""
    return time if 0.0 <= time < LAST else None, of_status(int(status)), f"{request} {status}", module


def _apache(line: str) -> Record | None:
    found = _APACHE(line)
    return found and _after_year(f"{found[1]} {found[3]} {found[2]} {line[found.end() :]}")


READERS = (_access, _apache)
