"""Sets a project's workspace up for git: what it ignores, and how it merges the entries."""

from __future__ import annotations

import os
import shlex
from functools import partial
from pathlib import Path

from self_improve.store.disk import files, git
from self_improve.store.entries.workspace import FILES, Workspace
from self_improve.text.newlines import newline_of

DRIVER = "self-improve"
CLEAN, CONFLICT = "merged", "conflict"
"""What the driver prints. An exit code would not do: Python also exits 1 when the package is gone."""

LINES = {
    ".gitattributes": [f"/{name} merge={DRIVER}" for name in FILES.values()],
    ".gitignore": [
        *("/.drain.lock*", "/.*.new", "/.pending-errors*"),
        *("/OUTSTANDING.md", "/NEXT_TICKET.md", "/MODEL_ROUTING_PROTOCOL.md"),
    ],
}
_COMMENTS = {
    ".gitattributes": "# Entries merge whole. Each clone runs `self-improve-hook init local` once to turn that on.",
    ".gitignore": "# Locks, temporary files, pending logs and personal notes.",
}
_SECTION = f"merge.{DRIVER}"


def write_git_files(place: Workspace) -> list[Path]:
    """Hold the writer's lock. Returns the files that changed."""
    paths = [place.directory / name for name in LINES]
    for path in paths:
        place.check_inside(path)
    return [path for path in paths if files.edit(path, partial(_completed, name=path.name))]


def _completed(text: str, name: str) -> str:
    # `!/OUTSTANDING.md` is a team's choice to share that file.
    present = {" ".join(line.split()).lstrip("!/") for line in text.splitlines()}
    missing = [line for line in LINES[name] if line.lstrip("/") not in present]
    if not missing:
        return text
    newline, comment = newline_of(text), [] if _COMMENTS[name] in text else [_COMMENTS[name]]
    gap = newline if text and not text.endswith(("\n", "\r")) else ""
    return text + gap + "".join(line + newline for line in comment + missing)


def driver_line(launcher: list[str]) -> str:
    """git runs it with `sh`, on Windows too. Unless our program answers, git's own merge does the work."""
    program = shlex.join([Path(launcher[0]).as_posix(), *launcher[1:]]).replace("%", "%%")
    return (
        f'case "$({program} merge-driver -- %O %A %B %P)" in {CLEAN}*) exit 0;; {CONFLICT}*) exit 1;; esac; '
        'echo "self-improve-hook did not merge" %P "so git merges it line by line." >&2; '
        "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
    )


def configured_driver(checkout: Path) -> str:
    return os.fsdecode(git.ask(checkout, "config", "--local", "--get", f"{_SECTION}.driver") or b"").strip()


def add_driver(checkout: Path, launcher: list[str]) -> bool:
    """In the clone's own config, which its worktrees share. Returns whether that changed."""
    if configured_driver(checkout) == driver_line(launcher):
        return False
    # No `.name` beside it: git refuses to merge at all when a driver has a name and no command.
    git.run(checkout, "config", "--local", "--replace-all", f"{_SECTION}.driver", driver_line(launcher))
    return True


def remove_driver(checkout: Path) -> bool:
    """Returns whether there was one. The committed .gitattributes may stay: git then merges line by line."""
    if not os.path.exists(checkout / ".git") or not configured_driver(checkout):
        return False
    git.run(checkout, "config", "--local", "--remove-section", _SECTION)
    return True
