"""When a host's hooks were taken out. The sessions that had begun by then go to no model without a new yes."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.store.disk import markers, places


def note(host: str, project: str = "") -> None:
    markers.append(places.state("uninstalled"), f"{digest(host + project)} {clock.now():f}")


def last_time(host: str, project: str) -> float:
    """When the host's hooks were last taken out, everywhere or of this project. Zero if they never were."""
    scopes = digest(host), digest(host + project)
    rows = markers.rows(places.state("uninstalled"), 2)
    return max((markers.number(time) or 0 for scope, time in rows if scope in scopes), default=0)
