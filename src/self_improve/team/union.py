"""Parts entries that git's `merge=union` fused.

It writes the lines that two new entries share only once, and the text does not tell whose they were. The history
does, so the merge is made again from the commits that went into it.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from self_improve.store.disk import files, git
from self_improve.store.entries import markdown
from self_improve.store.entries.identity import flat
from self_improve.store.problem import Finding
from self_improve.team import merge
from self_improve.team.conflicts import Markers

_COMMITS = 200


def parted(text: str, file: Path, one_project: bool) -> tuple[str, list[str]]:
    """The text, and a note for each merge that was put right."""
    notes = []
    for commit, *inputs in _merges(file):
        fused = _version(file, commit)
        now = _entries(text, file)
        if now.keys().isdisjoint(_entries(fused, file)):
            continue
        base, ours, theirs = (_version(file, name) for name in inputs)
        damaged = _damaged(base, ours, theirs, fused, file)
        if damaged.keys().isdisjoint(now):  # It has been repaired, or rewritten by hand.
            continue
        try:
            proper = merge.merge(base, ours, theirs, file, Markers(), one_project)
            repaired = merge.merge(fused, text, proper.text, file, Markers(), one_project)
        except Finding:
            continue
        if not proper.conflicts and not repaired.conflicts and repaired.text != text:
            text, names = repaired.text, ", ".join(dict.fromkeys(damaged.values()))
            notes += [f"restored {names}, which commit {commit[:8]} had fused with a neighbour", *proper.notes]
    return text, notes


def _merges(file: Path) -> Iterator[tuple[str, str, str, str]]:
    """The commit, its base, ours and theirs; the newest first."""
    everywhere = _log(file, "--all", "--reflog")
    for commit, parents, authorship in _log(file, "HEAD"):
        if len(parents) == 2:
            if base := git.ask(file.parent, "merge-base", *parents):
                yield commit, base.decode().strip(), parents[0], parents[1]
        elif parents:  # After a rebase or a cherry-pick, the original has the same author, date and subject.
            for other, its_parents, same in everywhere:
                if same == authorship and len(its_parents) == 1 and its_parents != parents:
                    yield commit, its_parents[0], parents[0], other


def _log(file: Path, *revisions: str) -> list[tuple[str, list[str], str]]:
    options = (f"-{_COMMITS}", "--topo-order", "--format=%H%x00%P%x00%ae %at %s")
    lines = (git.ask(file.parent, "log", *options, *revisions, "--", file.name) or b"").decode(errors="replace")
    rows = (line.split("\0", 2) for line in lines.split("\n") if line.count("\0") >= 2)
    return [(commit, parents.split(), authorship) for commit, parents, authorship in rows]


def _version(file: Path, commit: str) -> str:
    return files.decoded(git.ask(file.parent, "cat-file", "blob", f"{commit}:./{file.name}") or b"")


def _entries(text: str, file: Path) -> dict[str, str]:
    return {flat(entry.text): entry.id for entry in markdown.parse(text, file).entries}


def _damaged(base: str, ours: str, theirs: str, fused: str, file: Path) -> dict[str, str]:
    """New entries that came out as neither side wrote them, from a merge that neither added nor dropped a line."""
    old, mine, other, result = ({flat(line) for line in text.splitlines()} for text in (base, ours, theirs, fused))
    if not (mine | other) - old <= result <= mine | other:
        return {}
    known = set(_entries(base, file).values())
    left, right = _entries(ours, file), _entries(theirs, file)
    if not (set(left.values()) - known and set(right.values()) - known):
        return {}
    found = _entries(fused, file).items()
    return {text: name for text, name in found if name not in known and text not in left and text not in right}
