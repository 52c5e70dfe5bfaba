"""Timestamps. Nothing here asks the machine: a time with no zone is UTC, and a date with no year is in 2000.

dateutil's parser takes about 50 times as long, and refuses the times of access logs, Go and Kibana.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timezone

from self_improve.logs.record import Record

NO_YEAR = 2000  # a leap year, so that 29 February is a date
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
MONTH = "(?:" + "|".join(MONTHS) + ")"
WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"

_NAMED = {"Z": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_NAMED |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_NAMED |= {"CST": 0, "IST": 0, "BST": 0}  # each names several zones
_ZONE = r"Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,4}(?= m=|$))?|[+-]\d\d\b| (?:" + "|".join(_NAMED) + r")\b"
CLOCK = rf"(?P<minute>\d\d?:\d\d):(?P<second>\d\d(?:[.,]\d{{1,9}}|))(?P<zone>(?: [AP]M\b|)(?:{_ZONE}|))"
"""With a group `day` before it, this is what `layout.reader` takes for a time."""

_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=timezone.utc)
_YEARLESS, _YEAR = (datetime(NO_YEAR, 1, 1) - _EPOCH).total_seconds(), 366 * 86400.0
LAST = 2.5e11  # short of the year 10000, which nothing can print
NEVER = float("nan")
"""What an impossible part adds to a time, so that one comparison checks the sum."""


class _Memo(dict[str, float]):
    """A log has few days, minutes and zones, and a look-up costs a tenth of parsing one."""

    def __init__(self, parse: Callable[[str], float]) -> None:
        self._parse = parse

    def __missing__(self, text: str) -> float:
        if len(self) > 5000:
            self.clear()
        try:
            self[text] = self._parse(text)
        except (ValueError, IndexError, OverflowError):
            self[text] = NEVER
        return self[text]


def across_new_year(records: Iterable[Record]) -> Iterator[Record]:
    """Among dates with no year, a January that follows a December is in the next one."""
    years, before, end = 0.0, None, _YEARLESS + _YEAR
    for record in records:
        time = record[0]
        if time and time < end and time >= _YEARLESS:
            if before and abs(time - before) > _YEAR - 45 * 86400:
                years += _YEAR if time < before else -_YEAR
            before = time
            if years:
                record = time + years, record[1], record[2], record[3]
        yield record


def _day(text: str) -> float:
    parts = re.findall(r"\d+", text)
    if name := re.search(MONTH, text):
        parts.sort(key=len)
        year, month, day = int(parts[1]) if parts[1:] else NO_YEAR, MONTHS.index(name[0]) + 1, int(parts[0])
    else:
        if len(parts) == 1:
            parts = [part for part in (text[:-4], text[-4:-2], text[-2:]) if part]
        if len(parts) == 2:
            parts.insert(0, str(NO_YEAR))
        year, month, day = map(int, parts)
        if len(parts[2]) == 4:
            first, second, year = year, month, day
            month, day = (first, second) if "/" in text and first <= 12 else (second, first)
    return (date(year + 2000 if year < 100 else year, month, day) - _EPOCH.date()).days * 86400.0


def _minute(text: str) -> float:
    hour, minute = map(int, re.split("[:.]", text) if not text.isdigit() else (text[:2], text[2:]))
    return hour * 3600.0 + minute * 60 if hour < 24 and minute < 60 else NEVER


def _zone(text: str) -> float:
    if offset := re.search(r"([+-])(\d\d):?(\d\d)?", text):
        return int(offset[1] + "1") * (int(offset[2]) * 3600.0 + int(offset[3] or 0) * 60)
    return _NAMED.get(text.rpartition(" ")[2], 0) * 3600.0


DAYS, MINUTES, _ZONES = _Memo(_day), _Memo(_minute), _Memo(_zone)
_UTC_MINUTES = _Memo(lambda text: DAYS[text[:10]] + MINUTES[text[11:]])


def shift(minute: str, zone: str) -> float:
    """What to add for the zone, and for AM or PM."""
    if "M" in zone and zone.startswith((" AM", " PM")) and MINUTES[minute] < 13 * 3600:
        return 43200 * ((zone[1] == "P") - minute.startswith("12")) - _ZONES[zone]
    return -_ZONES[zone]


_WRITTEN = re.compile(
    rf"(?:{WEEKDAY},? )?(?P<day>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[ /-]{MONTH}[ /-]\d{{4}}"
    rf"|{MONTH} {{1,2}}\d\d?(?:,? \d{{4}})?)(?:[T_:]|,? |, | @ ){CLOCK}(?P<year> \d{{4}})?",
    re.ASCII,
).match
_from_iso = datetime.fromisoformat


def seconds(value: object) -> float | None:
    """The time in a field, however it is written."""
    if type(value) is not str:
        if type(value) is int or type(value) is float:
            return _from_epoch(value)
        if isinstance(value, dict) and type(inner := value.get("$date", value.get("seconds"))) is not dict:
            return seconds(inner)
        return None
    if value[4:5] == "-":
        try:
            if value[-1] == "Z" and value[16:17] == ":":  # by far the commonest, and quicker by its minute
                time = _UTC_MINUTES[value[:16]] + (second := float(value[17:-1]))
                if 0.0 <= time < LAST and 0.0 <= second < 61.0:
                    return time
            moment = _from_iso(value)
            time = (moment - (_EPOCH_UTC if moment.tzinfo else _EPOCH)).total_seconds()
            return time if 0.0 <= time < LAST else None
        except ValueError:
            pass  # Python 3.10 takes few forms
    elif not value.isdigit() and (found := _WRITTEN(value)):
        return _written(found)
    try:
        return _from_epoch(float(value.strip("/Date()")))
    except ValueError:
        found = _WRITTEN(value.strip())
        return _written(found) if found else None


def _written(found: re.Match[str]) -> float | None:
    day, minute, second, zone, year = found.groups("")
    time = DAYS[day + year] + MINUTES[minute] + (shift(minute, zone) if zone else 0) + float(second.replace(",", "."))
    return time if 0.0 <= time < LAST else None


def _from_epoch(number: float) -> float | None:
    """Seconds, or thousandths, millionths or billionths of them: no two overlap between 1973 and 5138."""
    if number < 1e11:
        return float(number) if number >= 0 else None
    if number < 1e14:
        return number / 1e3
    return number / 1e6 if number < 1e17 else number / 1e9 if number < 1e20 else None
