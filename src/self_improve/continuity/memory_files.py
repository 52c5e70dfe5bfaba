"""Brings the files in `memory/` in line with the sessions that have had new events. Hold the writer's lock."""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.continuity import blocks, daily, sections
from self_improve.continuity import session as sessions
from self_improve.continuity.session import Session
from self_improve.events import clock
from self_improve.store.disk import config, exclude, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.problem import Problem
from self_improve.store.state import faults

STATE, BUFFER = "SESSION-STATE.md", "working-buffer.md"
_EVERY_DAY = "memory/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md"
"""Older versions excluded this, and so hid the user's own notes from git."""
_ONE_DAY = re.compile(r"memory/\d{4}-\d\d-\d\d\[\.\]md")
"""The brackets tell our pattern from one that the user wrote for the same file."""


def render(book: Ledger) -> None:
    for name in book.unrendered():
        try:
            session = sessions.load(book, name)
            if session.events and config.values(session.project)["continuity"]:
                _render(book, session, [lesson for lesson in book.lessons.of_session(name) if lesson.entry_id])
        except (Problem, OSError, ValueError) as error:  # The session's next events bring another try.
            faults.log("drain", f"the notes of session {name} were not written: {error}")
        book.set_unrendered(name, False)
        book.commit()


def _render(book: Ledger, session: Session, lessons: list[Lesson]) -> None:
    place, time = _place(session), session.events[-1].time
    folder = place.base / "memory"
    today = folder / f"{clock.day(clock.now())}.md"
    if not place.is_global:
        keep_from_git(place.base, today)
    elif daily.files_in(Path(session.project)):
        keep_from_git(Path(session.project))
    is_over = session.has_ended and not session.open_entries
    blocks.put(folder / STATE, "Session State", session.id, sections.state(session), time, is_over)
    blocks.put(folder / BUFFER, "Working Buffer", session.id, sections.buffer(session), time, is_over)
    daily.write(book, today, session, lessons, f" [{Project(session.project).name}]" if place.is_global else "")


def take_out(book: Ledger, name: str) -> None:
    """A session's blocks, and its lines in the daily notes. Its events have to be in the ledger still."""
    session = sessions.load(book, name)
    if not session.events:
        return
    for base in (workspace.global_workspace().base, Path(session.project)):
        place = Workspace(base)
        for file in (base / "memory" / STATE, base / "memory" / BUFFER):
            if file.is_file() and not place.leads_out(file):
                blocks.put(file, "", name, [], 0, has_ended=True)
        for file in daily.files_in(base):
            if not place.leads_out(file):
                daily.take_out(file, session)


def _place(session: Session) -> Workspace:
    """The user's prompts must not reach a commit, an unattended run's checkout, or wherever a clone's link leads."""
    place = workspace.for_writing(Project(session.project, session.events[-1].repo))
    own = [place.base / "memory" / name for name in (STATE, BUFFER, f"{clock.day(clock.now())}.md")]
    if place.is_global:
        return place
    is_barred = any(map(place.leads_out, own)) or any(event.unattended for event in session.events[-1:])
    is_barred = is_barred or (place.base / "memory").is_file() or _could_be_committed(place, own)
    return workspace.global_workspace() if is_barred else place


def _could_be_committed(place: Workspace, own: list[Path]) -> bool:
    """Where the user keeps daily notes too, today's name is theirs, and git has to see that file."""
    if places.is_agent_workspace(str(place.base)) or not place.travels:
        return False
    if any(path.exists() and place.tracks(path) for path in own) or not all(
        map(daily.is_ours, daily.files_in(place.base))
    ):
        return True
    return (place.base / ".git").is_file() and not exclude.of(place.base)


def keep_from_git(top: Path, *coming: Path) -> None:
    """Each of our files by its name, and no file of the user's."""
    if not places.is_agent_workspace(str(top)) and (excluded := exclude.of(top)):
        days = [f"memory/{path.stem}[.]md" for path in (*filter(daily.is_ours, daily.files_in(top)), *coming)]
        always = [f"memory/{name}" for name in (STATE, BUFFER) if coming]
        excluded.change([*always, *days], lambda pattern: pattern == _EVERY_DAY or _ONE_DAY.fullmatch(pattern))
