"""What the hosts have in common in the files that they load by themselves."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.store.disk.lines import Edit

SECTION = "## Agent Rules"
HEADER = "# Learned rules\n\n"
LOCAL = "self-improve.local."
"""How the names of our personal rules files begin."""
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
    paths: tuple[str, ...] = ()
    """The globs of the files that the lesson is about, if it is not about the whole project."""


def name_for_paths(need: Need) -> str:
    """The name, without its ending, of the rules file for exactly the need's paths."""
    readable = "-".join(re.findall(r"[a-z0-9]+", need.paths[0].lower()))[:40]
    start = "self-improve." if need.for_the_team else LOCAL
    return start + f"{readable}-{_digest_of(need.paths)}".strip("-")


def is_for_other_paths(file: str, paths: Sequence[str]) -> bool:
    """Whether a file has a name from `name_for_paths`, and not that of these paths."""
    found = re.fullmatch(r"self-improve\.(?:local\.)?(?:[a-z0-9-]+-)?([0-9a-f]{4})\.[a-z.]+", Path(file).name)
    return bool(found and found[1] != _digest_of(paths))


def _digest_of(paths: Sequence[str]) -> str:
    return digest(repr(tuple(sorted(paths))))[:4]


def only_for(paths: Sequence[str]) -> str:
    """The front matter with which a file in `.claude/rules` is loaded only once one of these paths is read."""
    listed = "".join(f"  - {json.dumps(glob, ensure_ascii=False)}\n" for glob in paths)
    return f"---\npaths:\n{listed}---\n\n" if paths else ""


def text_in(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return ""


def first_bytes(text: str, limit: int) -> str:
    return text.encode()[: max(limit, 0)].decode(errors="ignore")


def in_first_of(candidates: Iterable[Path], otherwise: Edit) -> Edit:
    return next((Edit(str(file), section=SECTION) for file in candidates if file.is_file()), otherwise)
