"""Keeps our private files out of commits, through the repository's own list, so that not even .gitignore changes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from self_improve.store.disk import files, git, lines
from self_improve.store.disk.lines import Edit


@dataclass(frozen=True)
class Excluded:
    file: Path
    top: str
    """What a pattern for a file in the folder starts with."""

    def change(self, wanted: Iterable[str], is_outdated: Callable[[str], object] = lambda pattern: False) -> None:
        """The patterns are relative to the folder."""
        patterns = [self.top + name for name in wanted]

        def changed(text: str) -> str:
            for line in text.splitlines():
                if line.startswith(self.top) and line not in patterns and is_outdated(line.removeprefix(self.top)):
                    text = lines.applied(text, Edit(str(self.file), old=line))
            for pattern in [pattern for pattern in patterns if not lines.has_line(text, pattern)]:
                text = lines.applied(text, Edit(new=pattern))
            return text

        files.edit(self.file, changed)


def of(folder: Path) -> Excluded | None:
    """None outside a repository, and in a submodule or a worktree about which git can't be asked."""
    if answer := git.ask(folder, "rev-parse", "--git-path", "info/exclude", "--show-prefix"):
        file, _, prefix = os.fsdecode(answer).removesuffix("\n").partition("\n")
        return Excluded(folder / file, "/" + re.sub(r"[\\*?[]", r"\\\g<0>", prefix))
    return Excluded(folder / ".git" / "info" / "exclude", "/") if (folder / ".git").is_dir() else None
