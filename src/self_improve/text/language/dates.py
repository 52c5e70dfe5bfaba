"""A day, as people write one in their notes.

dateutil's fuzzy parser finds none in a line with another number, such as "2026-03-28 Fix 2 timers".
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_FORMS = (
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)日?",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th)?[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-](?P<year>\d{4})",
    r"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-](?P<year>\d{4})",
)
PATTERN = "(?i:{})".format(re.sub(r"\?P<\w+>", "?:", "|".join(_FORMS)))


def day_in(text: str) -> str:
    """As YYYY-MM-DD. Empty if it has none, or one such as 03/04/2026, which may be either of two."""
    for found in filter(None, (re.search(rf"(?i)(?<!\d){form}(?!\d)", text[:500]) for form in _FORMS)):
        month = found["month"].lower()
        with suppress(ValueError):
            number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
            return str(date(int(found["year"]), number, int(found["day"])))
    return ""
