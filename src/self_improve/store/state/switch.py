"""Off and on. A scope is a folder with all below it, a glob of folders, `BY_DEFAULT` or `EVERYWHERE`.

The scope nearest to a folder decides, and `EVERYWHERE` overrules them all.
"""

import os

from self_improve.events import clock
from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places

EVERYWHERE, BY_DEFAULT, GLOB = "", "by default", "glob "
_CHOSEN, _TIMES = ".on", ".times"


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
    found, globs = [], markers.lines(places.state("off", "globs"))
    for holder in places.upwards(folder):
        found.append(holder)
        if globs:
            from fnmatch import fnmatch  # It brings `re`, which only those with a glob should pay for.

            found += [scope for scope in globs if fnmatch(holder, scope.removeprefix(GLOB))]
    return found


def turn(scope: str, *, on: bool) -> None:
    if on:
        _turn_on(scope)
    else:
        _turn_off(scope)


def _turn_on(scope: str) -> None:
    if is_turned_off(scope):
        markers.append(_marker(scope) + _TIMES, str(clock.now()))
        os.remove(_marker(scope))
    if os.path.isabs(scope) and cause(scope):  # A wider scope still covers the folder.
        markers.replace(_marker(scope) + _CHOSEN, f"{clock.now()} {scope}")


def _turn_off(scope: str) -> None:
    if scope.startswith(GLOB) and not os.path.exists(_marker(scope) + _TIMES):
        markers.append(places.state("off", "globs"), scope)
    if not is_turned_off(scope):
        markers.append(_marker(scope) + _TIMES, str(clock.now()))
        markers.append(_marker(scope))
    for name in markers.names_in(places.state("off")):
        if name.endswith(_CHOSEN) and scope in _scopes(_choice(places.state("off", name))[1]):
            os.remove(places.state("off", name))


def _choice(path: str) -> tuple[float, str]:
    """Since when a folder is on in spite of what covers it, and the folder."""
    when, _, folder = markers.read(path).partition(" ")
    time = markers.number(when)
    return float("inf") if time is None else time, folder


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
    """When a scope was turned off, on, off, and so on. If that is damaged, all up to the last change counts as off."""
    path, is_off_now = _marker(scope) + _TIMES, is_turned_off(scope)
    noted = [markers.number(line or "") for line in markers.lines_and_gaps(path)]
    times = [time for time in noted if time is not None]
    if len(times) == len(noted) and len(times) % 2 == is_off_now:
        return times
    return [0] if is_off_now else [0, os.path.getmtime(path)]
