"""Finds the repository of a folder that is gone, by evidence and never by its name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from self_improve.hosts import git_traces, worktrees
from self_improve.hosts.git_traces import Traces
from self_improve.store.disk import files, places
from self_improve.store.state import projects


@dataclass
class GoneFolder:
    transcripts: list[Path] = field(default_factory=list)
    projects: set[str] = field(default_factory=set)
    """Under which the ledger has other sessions of this folder: a hook saw it while it was there, or it was moved."""


@dataclass
class _Clue:
    """What one source says about a folder."""

    repositories: set[str]
    """Those that it fits."""
    remotes: set[str] = field(default_factory=set)


def repositories_of(gone: dict[str, GoneFolder], others: Iterable[str]) -> dict[str, set[str]]:
    """For each gone folder, the repositories that all its evidence fits. `others` are folders that may be in one."""
    if not gone:
        return {}
    traces = {folder: _traces_in(known.transcripts) for folder, known in gone.items()}
    every_trace = [one for own in traces.values() for one in own]
    parents = set(filter(None, map(worktrees.shared_parent, gone)))
    siblings = {parent: _repositories_at(parent.glob("*")) for parent in parents}
    near = [checkout for parent in parents for checkout in worktrees.checkouts_near(parent)]
    named = [checkout for one in every_trace for checkout in one.checkouts]
    roots = _repositories_at([*others, *near, *named]).union(*siblings.values())
    repositories = _Repositories(roots, [commit for one in every_trace for commit in one.commits])

    clues: dict[str, list[_Clue]] = {}
    of_siblings = {parent: list(map(repositories.clue_for, siblings[parent])) for parent in parents}
    for folder, known in gone.items():
        sure = known.projects | repositories.with_the_worktree(folder)
        clues[folder] = [*map(repositories.clue_for, sure), *map(repositories.clue_in, traces[folder])]
        if parent := worktrees.shared_parent(folder):
            of_siblings[parent] += clues[folder]
    by_parent = {parent: _agreed(own) for parent, own in of_siblings.items()}
    found = {}
    for folder, own in clues.items():
        parent = worktrees.shared_parent(folder)
        found[folder] = (parent and by_parent[parent]) or _agreed(own)
    return found


def _agreed(clues: list[_Clue]) -> set[str]:
    """Nothing if the clues disagree, or if one has only unknown remotes: the path then served two repositories."""
    fitting = [clue for clue in clues if clue.repositories]
    if not fitting:
        return set()
    remotes = {remote for clue in fitting for remote in clue.remotes}
    if remotes and any(clue.remotes and clue.remotes.isdisjoint(remotes) for clue in clues):
        return set()
    return set.intersection(*(clue.repositories for clue in fitting))


def _traces_in(transcripts: list[Path]) -> list[Traces]:
    found = []
    for file in transcripts:
        with suppress(OSError):  # Reading it for its events reports the cause.
            found.append(git_traces.of(file))
    return found


def _repositories_at(folders: Iterable[str | Path]) -> set[str]:
    checkouts = {places.find_checkout(str(folder)) for folder in set(folders) if os.path.isdir(folder)}
    return {places.main_checkout(top) for top in checkouts if os.path.exists(os.path.join(top, ".git"))}


class _Repositories:
    """Those that are on this disk, as far as we know them."""

    def __init__(self, roots: set[str], commits: list[str]) -> None:
        self._remotes = {root: projects.remote_of(root) for root in roots}
        self._subjects = {root: projects.subjects_of(root, commits) for root in roots}
        self._worktrees: dict[str, set[str]] = defaultdict(set)
        for root in roots:
            for pointer in Path(root, ".git", "worktrees").glob("*/gitdir"):
                with suppress(OSError):
                    path = os.path.normpath(pointer.parent / files.read(pointer).strip())
                    self._worktrees[os.path.dirname(path)].add(root)

    def with_the_worktree(self, folder: str) -> set[str]:
        """Git goes on listing a worktree that was deleted without it, until it is pruned."""
        return self._worktrees[folder]

    def clue_for(self, root: str) -> _Clue:
        return _Clue({root}, {self._remotes.get(root, "")} - {""})

    def clue_in(self, traces: Traces) -> _Clue:
        possible = {root for root in self._remotes if not self._has_another_remote(root, traces)}
        by_path = possible & _repositories_at(traces.checkouts)
        by_remote = {root for root, remote in self._remotes.items() if remote in traces.remotes}
        by_commit = {root for root in possible if self._has_a_commit(root, traces)}
        kinds = [kind for kind in (by_path, by_remote, by_commit) if kind]
        fitting = set.intersection(*kinds) if kinds else set()
        own = {self._remotes.get(root, "") for root in fitting} - {""}
        return _Clue(fitting, traces.remotes | own)

    def _has_another_remote(self, root: str, traces: Traces) -> bool:
        """Then it only began as a clone of the session's repository, or has taken its path."""
        return bool(self._remotes[root] and traces.remotes) and self._remotes[root] not in traces.remotes

    def _has_a_commit(self, root: str, traces: Traces) -> bool:
        """Short hashes collide, so the subject has to match too."""
        return any(self._subjects[root].get(commit[:7]) == subject for commit, subject in traces.commits.items())
