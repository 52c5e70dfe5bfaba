"""What a checkout holds and once held, as git tells it."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from self_improve.store.disk import git
from self_improve.store.problem import Refused

_COMMITS = 3000
"""How far back a deleted path is looked for."""


class ProjectTree:
    """Its paths are seen from the top of the checkout. Git is asked only when somebody wants to know."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._times: dict[str, dict[int, float]] = {}

    def _ask(self, *arguments: str, separator: str = "\0") -> list[str]:
        output = git.ask(self.top, *arguments) if self.is_a_repository else None
        return list(filter(None, os.fsdecode(output or b"").split(separator)))

    @cached_property
    def is_a_repository(self) -> bool:
        return os.path.exists(self.top / ".git")

    @cached_property
    def _listing(self) -> list[str] | Refused:
        if not self.is_a_repository:
            return []
        try:
            output = git.run(self.top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        except Refused as refusal:
            return refusal
        return list(filter(None, os.fsdecode(output).split("\0")))

    @property
    def refusal(self) -> Refused | None:
        """Why git does not list this repository's files. Without that list, many a path would look stale."""
        return self._listing if isinstance(self._listing, Refused) else None

    @property
    def _listed(self) -> list[str]:
        return [] if isinstance(self._listing, Refused) else self._listing

    @cached_property
    def _by_last_part(self) -> dict[str, set[str]]:
        """Files and folders."""
        found: dict[str, set[str]] = {}
        for path in (path.rstrip("/") for path in self._listed):
            while path and path not in found.setdefault(posixpath.basename(path), set()):
                found[posixpath.basename(path)].add(path)
                path = posixpath.dirname(path)
        return found

    def named(self, names: Collection[str]) -> list[str]:
        """The files with one of these names, the nearest to the top first."""
        found = (path for path in self._listed if posixpath.basename(path) in names) if names else ()
        return sorted(set(found), key=lambda path: (path.count("/"), path))

    def ending_in(self, ending: str) -> list[str]:
        """The files and folders that are there, and whose path ends in these parts."""
        alike = self._by_last_part.get(posixpath.basename(ending), ())
        return sorted(path for path in alike if f"/{path}".endswith(f"/{ending}") and self.has(path))

    def has(self, path: str) -> bool:
        return os.path.lexists(self.top / path)

    def inside(self, folder: str) -> list[str]:
        """The names in a folder."""
        try:
            return sorted(os.listdir(self.top / folder))
        except OSError:
            return []

    def ignores(self, paths: Collection[str]) -> bool:
        """Whether git ignores one of the paths, as a file or as a folder."""
        names = [name for path in paths for name in (path, f"{path}/")]
        return bool(self._ask("check-ignore", "--no-index", "--", *names, separator="\n"))

    @cached_property
    def deleted(self) -> dict[str, str]:
        """The files that a commit has deleted or moved, each with the latest such commit."""
        oldest = self._ask("rev-list", "--first-parent", "-1", f"--skip={_COMMITS}", "HEAD", separator="\n")
        span = [f"{oldest[0]}..HEAD"] if oldest else ["HEAD"]
        found, commit = dict[str, str](), ""
        for part in self._ask("log", "-z", "--no-renames", "--diff-filter=D", "--name-only", "--format=/%H", *span):
            if part.startswith("/"):
                commit = part[1:]
            else:
                found.setdefault(part.lstrip("\n"), commit)
        return found

    def moved_to(self, path: str) -> str:
        """Where the commit that took a file or a folder away has put it. Empty if it is not there now."""
        file = next(file for file in self.deleted if f"{file}/".startswith(f"{path}/"))
        parts = self._ask("show", "-z", "-M", "--diff-filter=R", "--name-status", "--format=", self.deleted[file])
        moves = zip(parts[1::3], parts[2::3], strict=False)
        inside = [(old.removeprefix(path), new) for old, new in moves if f"{old}/".startswith(f"{path}/")]
        places = {new.removesuffix(rest) for rest, new in inside if new.endswith(rest)}
        return next(filter(self.has, places), "") if len(places) == 1 else ""

    def written_at(self, name: str, number: int) -> float | None:
        """When a line of a file was committed. None if it is not committed, and 0 if it is as old as the history."""
        if name not in self._times:
            self._times[name] = self._blamed(name)
        return self._times[name].get(number)

    def _blamed(self, name: str) -> dict[int, float]:
        found, number, time = dict[int, float](), 0, 0.0
        is_committed = False
        for line in self._ask("blame", "-w", "--line-porcelain", "--no-textconv", "--", name, separator="\n"):
            words = line.split(" ")
            if line.startswith("\t"):
                found |= {number: time} if is_committed else {}
            elif len(words[0]) >= 40 and len(words) > 2:
                number, is_committed = int(words[2]), bool(words[0].strip("0"))
            elif words[0] in ("author-time", "boundary"):
                time = float(words[1]) if words[1:] else 0.0
        return found
