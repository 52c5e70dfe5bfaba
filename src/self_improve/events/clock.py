"""The time, which SELF_IMPROVE_NOW overrides."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import date


DAY = 86400


def now() -> float:
    override = os.environ.get("SELF_IMPROVE_NOW")
    if not override:
        return time.time()
    try:
        return parse(override)
    except ValueError:
        raise ValueError(f"SELF_IMPROVE_NOW={override!r} is not an ISO 8601 time; correct it or unset it") from None


def parse(text: str) -> float:
    from datetime import datetime

    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def day(moment: float) -> str:
    """The local date."""
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def minute(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def stamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def today() -> date:
    from datetime import date

    return date.fromisoformat(day(now()))
