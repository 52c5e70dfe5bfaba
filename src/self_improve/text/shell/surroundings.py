"""What the reading of a command may ask about the place where it runs."""

from __future__ import annotations

from self_improve.text.shell.paths import plain_path


class Surroundings:
    """These know nothing, as for a command that ran long ago. None means that the answer is unknown."""

    home: str | None = None
    """With none, `~`, `$HOME` and `$PWD` stay in a step's words as they were typed."""

    def is_folder(self, path: str) -> bool | None:
        return None

    def exists(self, path: str) -> bool | None:
        return None

    def text_of(self, path: str) -> str:
        return ""

    def matches(self, pattern: str) -> list[str]:
        """The paths that a shell's pattern stands for."""
        return []

    def checkout_of(self, folder: str) -> str:
        """The top of the repository that holds a folder. Empty if that is unknown."""
        return ""

    def branch_of(self, checkout: str) -> str:
        return ""

    def has_branch(self, checkout: str, name: str, on_a_remote: bool = False) -> bool | None:
        return None

    def changed_files(self, folder: str, which: str, pathspecs: list[str]) -> list[str]:
        """Whole paths of the files that are `staged`, `modified`, `untracked` or `ignored`, without deleted ones."""
        return []


class Recorded(Surroundings):
    """Those of a call that has ended. Its event has the branch of its own checkout, and the disk has moved on."""

    home = "~"

    def __init__(self, top: str, branch: str) -> None:
        self._top = plain_path(top)
        self._branch = branch

    def checkout_of(self, folder: str) -> str:
        is_inside = f"{folder}/".startswith(f"{self._top}/") and "worktree" not in folder[len(self._top) :]
        return self._top if is_inside else ""

    def branch_of(self, checkout: str) -> str:
        return self._branch
