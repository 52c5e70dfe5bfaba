"""Answers the questions of repairs from the disk, for a call that is about to run."""

from __future__ import annotations

import os
import sys

from self_improve.store.disk import places
from self_improve.store.disk.surroundings import Disk, native
from self_improve.text.repairs.machine import Machine
from self_improve.text.shell.paths import plain_path

_LOGIN_SECONDS = 3
_NO_SOURCE = (":!*.md", ":!*.log", ":!.claude/settings*.json")
"""A mistake gets into these by being made: into its lesson, a log, or the rule that allows it."""


class ThisMachine(Disk, Machine):
    may_have_another_path = False
    """So a program that we do not find may be there for the agent."""

    def __init__(self, shell: str = "", is_a_login_shell: bool = False) -> None:
        """A login shell's PATH can have more folders than this process's."""
        super().__init__()
        self.is_zsh = os.path.basename(shell).startswith("zsh")
        self._login_shell = shell if is_a_login_shell else ""

    def with_drive(self, path: str) -> str:
        return places.with_drive(path)

    def files_of_program(self, name: str) -> list[str]:
        endings = dict.fromkeys(("", *places.endings_of_programs()))  # Git Bash also runs a file with no ending.
        for folder in filter(os.path.isabs, os.get_exec_path()):
            for path in (os.path.join(folder, name + ending) for ending in endings):
                if os.path.isfile(path) and os.access(path, os.X_OK):
                    return [plain_path(path), plain_path(os.path.realpath(path))]
        return []

    def has_program(self, name: str) -> bool | None:
        if self.files_of_program(name):
            return True
        if self.may_have_another_path or sys.platform == "win32":  # Git Bash adds folders of its own.
            return None
        return self._is_in_a_login_shell(name) if self._login_shell else False

    def still_lacks(self, name: str) -> bool:
        if sys.platform == "win32":  # The failure has shown that no folder of Git Bash has it.
            return not self.may_have_another_path and not self.files_of_program(name)
        return super().still_lacks(name)

    def _is_in_a_login_shell(self, name: str) -> bool | None:
        import subprocess

        command, nothing = [self._login_shell, "-lc", 'command -v "$1"', "sh", name], subprocess.DEVNULL
        try:
            done = subprocess.run(command, stdin=nothing, stdout=nothing, stderr=nothing, timeout=_LOGIN_SECONDS)
        except (OSError, subprocess.TimeoutExpired):
            return None
        return done.returncode == 0

    def can_run(self, path: str) -> bool:
        if not os.path.isfile(native(path)) or not os.access(native(path), os.X_OK):
            return False
        with open(native(path), "rb") as program:
            first = program.readline(1000)
        interpreter = first[2:].split()[:1] if first.startswith(b"#!") else []
        return all(map(os.path.exists, interpreter))

    def has_variable(self, name: str) -> bool:
        return name in os.environ

    def has_no_match(self, pattern: str) -> bool:
        return "[^" not in pattern and "[:" not in pattern and not self.matches(pattern)

    def is_installed_here(self, folder: str, name: str) -> bool:
        """Outside a repository that cannot be told: an archive may hold anything."""
        return self._ask_git(folder, "ls-files", "--", f":(icase){name}") == b""

    def has_changed(self, path: str, since: float) -> bool:
        return self.changed_at(path) > since

    def changed_at(self, path: str) -> float:
        """0 for what is not there. An installer may set a file's time back, but not that of its inode."""
        try:
            link, file = os.lstat(native(path)), os.stat(native(path))
        except (OSError, ValueError):
            return 0
        return max(link.st_ctime, file.st_ctime, file.st_mtime)

    def was_written(self, word: str, checkout: str, since: float) -> bool:
        found = self._ask_git(checkout, "grep", "-lzFI", "--untracked", "-e", word, "--", *_NO_SOURCE) or b""
        return any(self.has_changed(f"{checkout}/{os.fsdecode(name)}", since) for name in found.split(b"\0") if name)

    def _ask_git(self, folder: str, *arguments: str) -> bytes | None:
        from pathlib import Path

        from self_improve.store.disk import git

        return git.ask(Path(native(folder)), *arguments)
