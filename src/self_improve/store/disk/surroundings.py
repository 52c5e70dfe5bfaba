"""Answers the questions of a command's reading from the disk and from git, for a command that is about to run."""

from __future__ import annotations

import os

from self_improve.store.disk import places, refs
from self_improve.text.shell.paths import plain_path, resolved
from self_improve.text.shell.surroundings import Surroundings

_LONGEST_FILE = 1 << 20
_MOST_MATCHES = 1000
_MOST_QUESTIONS = 20
_LISTED_BY = {
    "staged": ("diff-index", "--cached", "--name-only", "--diff-filter=d", "HEAD"),
    "modified": ("ls-files", "--full-name", "--modified"),
    "untracked": ("ls-files", "--full-name", "--others", "--exclude-standard"),
    "ignored": ("ls-files", "--full-name", "--others", "--exclude-standard", "--ignored"),
}


def native(path: str) -> str:
    """A path of the reading, as this system spells it."""
    return places.with_drive(os.path.expanduser(path.replace("\0", "")))


class Disk(Surroundings):
    def __init__(self) -> None:
        self.home = plain_path(places.home())
        self._answers: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(native(path))

    def exists(self, path: str) -> bool:
        return os.path.lexists(native(path))

    def text_of(self, path: str) -> str:
        try:
            if os.path.isfile(native(path)):
                with open(native(path), encoding="utf-8", errors="replace") as file:
                    return file.read(_LONGEST_FILE)
        except OSError:
            pass
        return ""

    def matches(self, pattern: str) -> list[str]:
        import glob
        from itertools import islice

        return [plain_path(path) for path in islice(glob.iglob(native(pattern)), _MOST_MATCHES)]

    def checkout_of(self, folder: str) -> str:
        checkout = places.find_checkout(native(folder)) if self.is_folder(folder) else ""
        return plain_path(checkout) if checkout and os.path.exists(os.path.join(checkout, ".git")) else ""

    def branch_of(self, checkout: str) -> str:
        return refs.branch(native(checkout))

    def has_branch(self, checkout: str, name: str, on_a_remote: bool = False) -> bool | None:
        if not checkout or ".." in name or "\0" in name:
            return False if checkout else None
        ref = f"refs/remotes/origin/{name}" if on_a_remote else f"refs/heads/{name}"
        return bool(refs.commit(native(checkout), ref))

    def changed_files(self, folder: str, which: str, pathspecs: list[str]) -> list[str]:
        """Git is asked once for the whole tree, and again only for pathspecs that are more than paths."""
        checkout = self.checkout_of(folder)
        if not checkout:
            return []
        if which == "ignored" or any(name.startswith(":") or "*" in name or "?" in name for name in pathspecs):
            return self._listed(checkout, folder, which, tuple(pathspecs))
        places_named = tuple(resolved(plain_path(os.path.realpath(native(folder))), name) + "/" for name in pathspecs)
        return [path for path in self._listed(checkout, checkout, which, ()) if f"{path}/".startswith(places_named)]

    def _listed(self, checkout: str, folder: str, which: str, pathspecs: tuple[str, ...]) -> list[str]:
        from pathlib import Path

        from self_improve.store.disk import git

        key, question = (folder, which, pathspecs), _LISTED_BY[which]
        if key not in self._answers and len(self._answers) < _MOST_QUESTIONS:
            if which == "staged" and not refs.commit(native(checkout)):  # Before the first commit, every file is new.
                question = ("ls-files", "--full-name")
            names = git.ask(Path(native(folder)), *question, "-z", "--", *pathspecs) or b""
            paths = [f"{checkout}/{os.fsdecode(name)}" for name in names.split(b"\0") if name]
            self._answers[key] = [path for path in paths if self.exists(path)]
        return self._answers.get(key, [])
