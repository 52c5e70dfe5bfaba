"""Where the worktree managers put their worktrees.

Some paths only look telling. Cursor's `~/.cursor/worktrees/NAME/` and Codex's `~/.codex/worktrees/ID/NAME` have the
name of the repository's folder, which a namesake has too. So they are not here.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

_IN_THE_CHECKOUT = re.compile(r"[/\\](?:\.claude[/\\]worktrees|\.worktrees|\.conductor)[/\\].*")


def holder(folder: str) -> str:
    """The checkout that keeps this worktree inside itself, or else the folder. `~/.worktrees` is in no checkout."""
    outer = _IN_THE_CHECKOUT.sub("", folder)
    is_no_checkout = os.path.isdir(outer) and not os.path.exists(os.path.join(outer, ".git"))
    return folder if is_no_checkout or outer == os.path.expanduser("~") else outer


def shared_parent(folder: str) -> Path | None:
    """The folder in which Conductor keeps the worktrees of one repository, if this is one. A namesake gets another."""
    for parent in Path(folder).parents:
        if parent.parts[-3:-1] == ("conductor", "workspaces"):
            return parent
    return None


def checkouts_near(parent: Path) -> list[Path]:
    """The repositories that Conductor has cloned itself. Any of them, or none, may be that of a `shared_parent`."""
    return list(parent.parent.with_name("repos").glob("*"))
