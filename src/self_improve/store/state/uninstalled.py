"""When a host's hooks were taken out. The sessions that had begun by then go to no model without a new yes."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.store.disk import places


def note(host: str, project: str = "") -> None:
    places.write_private(places.state("uninstalled"), f"\n{digest(host + project)} {clock.now():f}\n")


def last_time(host: str, project: str) -> float:
    """Zero if they never were."""
    lines = (line.partition(" ") for line in places.read_private(places.state("uninstalled")).split("\n"))
    times = (time for name, _, time in lines if name in (digest(host), digest(host + project)))
    return max((float(time) for time in times if time.replace(".", "", 1).isdecimal()), default=0)
