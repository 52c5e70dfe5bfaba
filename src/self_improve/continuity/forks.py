"""Finds the session that a fork was made from. Claude Code names it in no hook, so the transcripts have to tell."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from self_improve.hosts.claude.branches import Tree
from self_improve.store.disk import markers
from self_improve.store.state import transcribed, turns
from self_improve.store.state.seen import Seen

_UNKNOWN = "-"
_FIRST_RECORDS = 5


class Parent(NamedTuple):
    session: str
    until: float
    """What the user said there before this time holds in the fork too."""


def parent_of(session: str) -> Parent | None:
    seen = Seen(session)
    when, _, transcript = "".join(seen.all("forked")[:1]).partition(" ")
    forked, name = markers.number(when), "".join(seen.all("parent")[:1])
    if forked is None or name == _UNKNOWN:
        return None
    file = Path(transcribed.where_now(transcript))
    try:
        standing = Tree(file).standing()
        if not standing:  # The host writes the copy with the fork's first prompt.
            return None
        if not name:
            name = _sharing_most(file, standing, forked)
            seen.add("parent", name)
        if name == _UNKNOWN:
            return None
        parent = Tree(Path(transcribed.where_now(str(file.with_stem(name)))))
    except (OSError, ValueError):
        return Parent(name, forked) if name else None
    goes_on = parent.goes_on_at(set(standing).intersection(parent.standing()))
    return Parent(name, min(forked, goes_on or forked))


def _sharing_most(file: Path, records: list[str], forked: float) -> str:
    """Of the earlier sessions beside it. If that is another fork of the same parent, it has inherited the same."""
    shared = {}
    for other in sorted(file.parent.glob("*.jsonl")):
        is_earlier = any(turn.time < forked for turn in turns.of(other.stem)[:1])
        if other != file and is_earlier and _holds_any(other, records[:_FIRST_RECORDS]):
            shared[other.stem] = len(set(records).intersection(Tree(other).standing()))
    return max(shared, key=shared.__getitem__) if any(shared.values()) else _UNKNOWN


def _holds_any(file: Path, records: list[str]) -> bool:
    """Far quicker than parsing it."""
    names = [name.encode(errors="replace") for name in records]
    with file.open("rb") as lines:
        return any(name in line for line in lines for name in names)
