"""What a transcript shows of the repository in which its session ran.

Only the output of git and `gh` counts, and only where they ran in the session's own folder. Commits that were merely
listed, and remotes that were merely fetched, do not: all clones of one starter have those.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from self_improve.hosts import archive
from self_improve.store.state import projects
from self_improve.text.shell import reading
from self_improve.text.shell.paths import plain_path
from self_improve.text.shell.step import Step

_COMMIT = re.compile(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)")
_PUSHED_TO = re.compile(r"(?m)^To (\S+)\r?\n[ !*+=-]")
_RENAMED_TO = re.compile(r"(?m)^remote: This repository moved\..*\nremote: +(\S+)")
_PULL_REQUEST = re.compile(r"(?m)^(?:remote: +)?(https://\S+?)/(?:pull|-/merge_requests|pull-requests)/\S+\s*$")
_ORIGIN = re.compile(r"(?m)^origin\t(\S+) \(push\)")
_FIRST_WORKTREE = re.compile(r"\A(\S.*?) +(?:[0-9a-f]{7,40} [\[(]|\(bare\))")
_IN_AN_ERROR = re.compile(r"(?m)^fatal: .*(?:(?:by worktree|checked out) at '(.+)'|'(.+)/\.git/worktrees/)")
_POINTS_ELSEWHERE = ("--repo", "-R", "--git-dir")


@dataclass
class Traces:
    commits: dict[str, str] = field(default_factory=dict)
    """The subjects of those that the session made, by their short hashes."""
    pushed_to: set[str] = field(default_factory=set)
    origins: set[str] = field(default_factory=set)
    """Both hold ids of remotes: see `projects.remote_id`."""
    checkouts: set[str] = field(default_factory=set)
    """The paths of other checkouts of the same repository."""

    @property
    def remotes(self) -> set[str]:
        """A starter's clone has the starter for its origin at first, so where it pushed says more."""
        return self.pushed_to or self.origins


def of(file: Path) -> Traces:
    reader, traces = archive.opened(file), Traces()
    start = plain_path(reader.start_directory())
    if remote := reader.remote():
        traces.origins.add(_remote_id(remote))
    for command, cwd, output in archive.writer_of(file).shell_calls(file):
        if "git" not in command and "gh " not in command:
            continue
        steps = [step for step in reading.read(command, cwd).jobs if step.program in ("git", "gh")]
        if steps and all(_is_about(start, step) for step in steps):
            _note(traces, steps, output)
    return traces


def _is_about(folder: str, step: Step) -> bool:
    """A folder further down may be a submodule, or a clone of something else."""
    return step.works_in == folder and not step.host and not any(map(step.has, _POINTS_ELSEWHERE))


def _note(traces: Traces, steps: list[Step], output: str) -> None:
    def ran(program: str, *words: str) -> bool:
        return any(step.program == program and all(map(step.has, words)) for step in steps)

    if ran("git", "commit"):
        traces.commits |= {commit: subject.strip() for commit, subject in _COMMIT.findall(output)}
    if ran("git", "push"):
        traces.pushed_to.update(map(_remote_id, _PUSHED_TO.findall(output) + _RENAMED_TO.findall(output)))
    if ran("git", "push") or ran("gh", "pr", "create"):
        traces.pushed_to.update(map(_remote_id, _PULL_REQUEST.findall(output)))
    if ran("git", "remote"):
        traces.origins.update(map(_remote_id, _ORIGIN.findall(output)))
    paths = [worktree or main for worktree, main in _IN_AN_ERROR.findall(output)]
    if ran("git", "worktree", "list"):
        paths += _FIRST_WORKTREE.findall(output)
    traces.checkouts.update(filter(os.path.isabs, paths))


def _remote_id(url: str) -> str:
    """Git prints `git@host:path` without the user."""
    return projects.remote_id(f"git@{url}" if re.match(r"[\w.-]{2,}:(?!//)", url) else url)
