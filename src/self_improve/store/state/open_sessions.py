"""The sessions of a project that have not ended, each with the process of its host."""

import os

from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

ENDED = "ended"
"""In place of a process: the session ended with a destructive call unaccounted for."""


def _folder(project: str) -> str:
    return places.state("open", file_name(project))


def _marker(project: str, session: str) -> str:
    return os.path.join(_folder(project), file_name(session))


def note(project: str, session: str, process: str, time: float) -> None:
    faults.append_or_log(_marker(project, session), f"{session} {process or '-'} {time}")


def drop(project: str, session: str) -> bool:
    """Takes a session off the list. Returns whether this call did, so that of two sessions only one takes over."""
    return markers.remove(_marker(project, session))


def of_project(project: str) -> dict[str, tuple[str, float]]:
    """Each open session with its process, and the time at which it began or was last resumed."""
    found, folder = {}, _folder(project)
    for name in markers.names_in(folder):
        for session, process, when in markers.rows(os.path.join(folder, name), 3):
            time = markers.number(when)
            if file_name(session) == name and time is not None:
                found[session] = process, time
    return found
