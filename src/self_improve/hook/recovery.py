"""Gives a session its place back, and passes on the place of one that died."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hosts import processes
from self_improve.store.state import open_sessions, pending
from self_improve.store.state.seen import Seen

_GIVEN_UP = 6 * 3600
"""After this long without an event, a session whose process cannot be asked counts as dead."""
_TOO_OLD = 7 * clock.DAY


def place_to_go_on(event: Event) -> str:
    """Notes that a session is open, and returns where it left off, or else where one that died in this project did."""
    own, others = processes.of_the_host(), open_sessions.of_project(event.project)
    if others.pop(event.session, ("", 0))[0] != own:
        open_sessions.note(event.project, event.session, own, event.time)
    if event.audience == "others":
        return ""
    dead = [] if event.resumes or event.unattended else _taken_over(others, own, event)
    if not (event.resumes or dead):
        return ""
    from self_improve.continuity import recovery  # The cold path, but few sessions get here.

    if event.resumes:
        return recovery.of_session(event.session, only_if_unfinished=event.resumes == "restart")
    return recovery.of_the_dead(dead, since=event.time - _TOO_OLD)


def _taken_over(others: dict[str, tuple[str, float]], own: str, event: Event) -> list[str]:
    """Takes this repository's dead sessions off the list of open ones, and returns those that no other start took."""
    repo, dead = "".join(Seen(event.session).all("repo")[:1]), []
    for session, (process, began) in others.items():
        is_ours_to_take = _is_dead(session, process, began, own, event) and Seen(session).was_in(repo)
        if is_ours_to_take and open_sessions.drop(event.project, session):
            dead.append(session)
    return dead


def _is_dead(session: str, process: str, began: float, own: str, now: Event) -> bool:
    if process == open_sessions.ENDED:
        return True
    is_alive = None if process == own else processes.is_alive(process)  # One process can hold many sessions in turn.
    if is_alive is not None:
        return not is_alive
    return now.time - began > _GIVEN_UP and now.time - pending.last_time(session) > _GIVEN_UP
