"""The sessions of a project that have not ended, each with the process of its host."""

import os

from self_improve.events.digest import file_name
from self_improve.store.disk import places
from self_improve.store.state import faults

ENDED = "ended"
"""In place of a process: the session ended with a destructive call unaccounted for."""


def _folder(project: str) -> str:
    return places.state("open", file_name(project))


def note(project: str, session: str, process: str, time: float) -> None:
    # The first newline closes whatever a killed writer left half written.
    faults.append(os.path.join(_folder(project), file_name(session)), f"\n{session} {process or '-'} {time}\n")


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
        for words in map(str.split, places.read_private(os.path.join(folder, name)).split("\n")[:-1]):
            if len(words) == 3 and file_name(words[0]) == name and words[2].replace(".", "", 1).isdecimal():
                found[words[0]] = words[1], float(words[2])
    return found
