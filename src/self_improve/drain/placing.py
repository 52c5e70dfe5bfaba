"""Decides which project each transcript belongs to."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from self_improve.drain import gone_folders
from self_improve.drain.gone_folders import GoneFolder
from self_improve.hosts import archive, worktrees
from self_improve.store.disk import config, judge_off, places
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.tally import Session
from self_improve.store.state import projects, switch


@dataclass
class Placed:
    projects: dict[Path, str] = field(default_factory=dict)
    """By transcript, without those of a folder or a project that is off."""
    tied: dict[str, str] = field(default_factory=dict)
    """The repository that was found for each gone folder."""


def as_known(files: list[Path], sessions: list[Session]) -> dict[Path, str]:
    """The project of each transcript as the disk or the ledger has it, without those that are off."""
    starts = {file: _start(file) for file in files}
    return _without_what_is_off(_projects(starts, sessions), starts)


def by_evidence(book: Ledger, files: list[Path], here: str) -> Placed:
    """As `as_known`, and it looks for the repositories of gone folders. `here` is one more that they may belong to."""
    sessions = book.tally.sessions()
    starts = {file: _start(file) for file in files}
    known = _projects(starts, sessions)
    others = {here, *known.values(), *(session.project for session in sessions)}
    placed, off = Placed(), set()
    for folder, found in gone_folders.repositories_of(_gone(known, starts), others).items():
        if any(map(switch.cause, [folder, *found])):
            off.add(folder)
        elif len(found) == 1 and _may_join(folder, repository := min(found), sessions):
            placed.tied[folder] = repository
    kept = {file: placed.tied.get(project, project) for file, project in known.items() if project not in off}
    placed.projects = _without_what_is_off(kept, starts)
    return placed


def _gone(known: dict[Path, str], starts: dict[Path, str]) -> dict[str, GoneFolder]:
    """A repository that hooks have seen is left out: its disk may only be unmounted, and a move is noticed anyway."""
    gone: dict[str, GoneFolder] = defaultdict(GoneFolder)
    for file, project in known.items():
        if not os.path.isdir(project):
            gone[project].transcripts.append(file)
        elif starts[file] and not os.path.isdir(starts[file]):
            gone[starts[file]].projects.add(project)
    return {folder: about for folder, about in gone.items() if not projects.known_at(folder)}


def _may_join(folder: str, repository: str, sessions: list[Session]) -> bool:
    """Not if a model could then read more of it, nor if it was learned from while the repository was off."""
    config.load(repository)  # It notes whether the project has the judge off.
    if judge_off.until(folder) > judge_off.until(repository):
        return False
    spans = [(session.first_call or session.last, session.last) for session in sessions if session.project == folder]
    return not any(start <= last and first <= end for start, end in switch.pauses(repository) for first, last in spans)


def _without_what_is_off(known: dict[Path, str], starts: dict[Path, str]) -> dict[Path, str]:
    return {file: project for file, project in known.items() if not switch.cause(project, starts[file])}


def _projects(starts: dict[Path, str], sessions: list[Session]) -> dict[Path, str]:
    """A directory that is gone can't say which repository it was a worktree of. The ledger or its neighbours can."""
    recorded = {session.id: session.project for session in sessions}
    kin = {file: _kin(file) for file in starts}
    usual: dict[str, Counter[str]] = defaultdict(Counter)
    for file, start in starts.items():
        if start and kin[file]:
            usual[kin[file]][start] += 1
    found = {}
    for file, start in starts.items():
        if os.path.isdir(start):
            found[file] = _project(start)
        elif start and recorded and (project := recorded.get(_session(file))):
            found[file] = project
        else:
            found[file] = _project(_likeliest(usual[kin[file]]) or start) or str(archive.folder_of(file))
    return found


def _likeliest(starts: Counter[str]) -> str:
    return max(starts, key=lambda folder: (os.path.isdir(folder), ".codex" not in folder, starts[folder]), default="")


def _kin(file: Path) -> str:
    """What the transcripts of one project have in common, if anything."""
    if not os.access(file, os.R_OK) or archive.writer_of(file).has_folder_per_project:
        return str(archive.folder_of(file))
    return archive.opened(file).remote()


def _start(file: Path) -> str:
    try:
        return worktrees.holder(archive.opened(file).start_directory())
    except OSError:
        return ""  # Reading it will report the cause.


def _session(file: Path) -> str:
    try:
        return next((event.session for event in archive.opened(file).events()), "")
    except OSError:
        return ""


def _project(start: str) -> str:
    return places.main_checkout(places.find_checkout(start)) if os.path.isdir(start) else start
