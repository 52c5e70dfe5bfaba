"""The sessions of a project that have not ended, each with the process of its host."""

import os

from self_improve.events.digest import file_name
from self_improve.store import faults, places

ENDED = "ended"
"""In place of a process: the session ended with a destructive call unaccounted for."""


def _folder(project: str) -> str:
    return places.state("open", file_name(project))


def note(project: str, session: str, process: str, time: float) -> None:
    faults.append(os.path.join(_folder(project), file_name(session)), f"{session} {process or '-'} {time}\n")


def drop(project: str, session: str) -> bool:
    """Returns whether this call did it, so that of two sessions only one takes over."""
    try:
        os.remove(os.path.join(_folder(project), file_name(session)))
    except OSError:
        return False
    return True


def of_project(project: str) -> dict[str, tuple[str, float]]:
    """With the time at which each began, or was last resumed."""
    found, folder = {}, _folder(project)
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        last = places.read_private(os.path.join(folder, name)).rstrip().rpartition("\n")[2].split()
        if len(last) == 3 and last[2].replace(".", "", 1).isdecimal():
            found[last[0]] = last[1], float(last[2])
    return found
