"""Off and on, for one project or (with the project "") everywhere."""

import os

from self_improve.events import clock
from self_improve.events.digest import file_name
from self_improve.store.disk import places


def _marker(project: str) -> str:
    return places.state("off", file_name(project) if project else "everywhere")


def is_off_in(project: str) -> bool:
    return os.path.exists(_marker(project))


def is_off_by_variable() -> bool:
    return os.environ.get("SELF_IMPROVE_OFF", "0") not in ("", "0")


def is_off(project: str) -> bool:
    return is_off_in("") or is_off_in(project)


def turn(project: str, *, on: bool) -> None:
    if on != is_off_in(project):
        return
    times = _marker(project) + ".times"
    is_torn = places.read_private(times)[-1:] not in ("", "\n")
    places.write_private(times, f"\n{clock.now()}\n" if is_torn else f"{clock.now()}\n")
    if on:
        os.remove(_marker(project))
    else:
        places.write_private(_marker(project), "")


def pauses(project: str) -> list[tuple[float, float]]:
    """When we were off. The host's transcript covers those times too, and must not be learned from."""
    found: list[tuple[float, float]] = []
    for scope in ("", project):
        times = _times(scope)
        found += zip(times[::2], [*times[1::2], float("inf")], strict=False)
    return found


def _times(project: str) -> list[float]:
    """Off, on, off, and so on. Where they do not add up, all the time up to the last turn counts as off."""
    path, is_off_now = _marker(project) + ".times", is_off_in(project)
    lines = places.read_private(path).split("\n")
    times = [float(line) for line in lines[:-1] if line.replace(".", "", 1).isdecimal()]
    if len(times) == len(lines) - 1 and not lines[-1] and len(times) % 2 == is_off_now:
        return times
    return [0] if is_off_now else [0, os.path.getmtime(path)]
