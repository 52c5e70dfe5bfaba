"""What the hosts have in common in the files that they load by themselves."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from self_improve.store.disk.lines import Edit

SECTION = "## Agent Rules"
HEADER = "# Learned rules\n\n"
ROOM = 300
"""What one more rule takes at most."""


@dataclass(frozen=True)
class Need:
    """What decides the file that a rule goes to."""

    project: str
    everywhere: bool
    for_the_team: bool
    """The user has chosen the team's files, and the lesson may go there."""
    is_about_the_machine: bool
    is_about_a_tool: bool
    is_fact: bool
    attended: bool
    is_about_manner: bool = False


def text_in(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return ""


def first_bytes(text: str, limit: int) -> str:
    return text.encode()[: max(limit, 0)].decode(errors="ignore")


def in_first_of(candidates: Iterable[Path], otherwise: Edit) -> Edit:
    return next((Edit(str(file), section=SECTION) for file in candidates if file.is_file()), otherwise)
