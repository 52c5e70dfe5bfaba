"""Off and on. A scope is a folder with all below it, a glob of folders, `BY_DEFAULT` or `EVERYWHERE`.

The scope nearest to a folder decides, and `EVERYWHERE` overrules them all.
"""

import os

from self_improve.events import clock
from self_improve.events.digest import file_name
from self_improve.store.disk import places

EVERYWHERE, BY_DEFAULT, GLOB = "", "by default", "glob "
_CHOSEN = ".on"


def _marker(scope: str) -> str:
    return places.state("off", file_name(scope) if scope else "everywhere")


def is_turned_off(scope: str) -> bool:
    return os.path.exists(_marker(scope))


def is_off_by_variable() -> bool:
    return os.environ.get("SELF_IMPROVE_OFF", "0") not in ("", "0")


def was_ever_used() -> bool:
    return os.path.isdir(places.state("off"))


def is_off(project: str) -> bool:
    return is_turned_off(EVERYWHERE) or bool(cause(project))


def cause(project: str, *visited: str) -> str:
    """The scope that has it off, or one of the folders that its session works in. Nobody has to choose those."""
    if not was_ever_used():
        return ""
    for scopes in ([*_scopes(project), BY_DEFAULT], *map(_scopes, set(visited) - {project})):
        for scope in scopes:
            if is_turned_off(scope):
                return scope
            if os.path.exists(_marker(scope) + _CHOSEN):
                break
    return ""


def _scopes(folder: str) -> list[str]:
    """Those that cover it, the nearest first."""
    found, globs = [], places.read_private(places.state("off", "globs")).splitlines()
    for holder in places.upwards(folder):
        found.append(holder)
        if globs:
            from fnmatch import fnmatch  # It brings `re`, which only those with a glob should pay for.

            found += [scope for scope in globs if fnmatch(holder, scope.removeprefix(GLOB))]
    return found


def turn(scope: str, *, on: bool) -> None:
    if scope.startswith(GLOB) and not on and not os.path.exists(_marker(scope) + ".times"):
        places.write_private(places.state("off", "globs"), f"{scope}\n")
    if on == is_turned_off(scope):
        times = _marker(scope) + ".times"
        is_torn = places.read_private(times)[-1:] not in ("", "\n")
        places.write_private(times, f"\n{clock.now()}\n" if is_torn else f"{clock.now()}\n")
        if on:
            os.remove(_marker(scope))
        else:
            places.write_private(_marker(scope), "")
    if on and os.path.isabs(scope) and cause(scope):
        places.write_private(_marker(scope) + _CHOSEN, f"{clock.now()} {scope}", os.O_TRUNC)
    for name in () if on else os.listdir(places.state("off")):
        if name.endswith(_CHOSEN) and scope in _scopes(_choice(places.state("off", name))[1]):
            os.remove(places.state("off", name))


def _choice(path: str) -> tuple[float, str]:
    """Since when a folder is on in spite of what covers it, and the folder."""
    time, _, folder = places.read_private(path).partition(" ")
    return float(time) if time.replace(".", "", 1).isdecimal() else float("inf"), folder


def pauses(project: str, visited: str = "") -> list[tuple[float, float]]:
    """When we were off. The host's transcript covers those times too, and must not be learned from."""
    found: list[tuple[float, float]] = []
    if not was_ever_used():
        return found
    for scopes in ([EVERYWHERE], [*_scopes(project), BY_DEFAULT], _scopes(visited)):
        chosen = float("inf")
        for scope in scopes:
            times = _times(scope)
            spans = zip(times[::2], [*times[1::2], float("inf")], strict=False)
            found += [(start, min(end, chosen)) for start, end in spans]
            chosen = min(chosen, _choice(_marker(scope) + _CHOSEN)[0])
    return found


def _times(scope: str) -> list[float]:
    """Off, on, off, and so on. Where they do not add up, all the time up to the last turn counts as off."""
    path, is_off_now = _marker(scope) + ".times", is_turned_off(scope)
    lines = places.read_private(path).split("\n")
    times = [float(line) for line in lines[:-1] if line.replace(".", "", 1).isdecimal()]
    if len(times) == len(lines) - 1 and not lines[-1] and len(times) % 2 == is_off_now:
        return times
    return [0] if is_off_now else [0, os.path.getmtime(path)]
