"""A three-way merge of sequences. Unlike git's, it lets changes to neighbouring items both stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass
class Stretch:
    """The same place in the three versions, as positions in each."""

    base: range
    ours: range
    theirs: range


def common(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """The positions in `ours` of what both have. That stands in for a base where there is none."""
    return list(_kept(ours, theirs))


def _kept(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return {start + step: to + step for start, to, size in blocks for step in range(size)}


def _boundaries(old: Sequence[str], new: Sequence[str]) -> dict[int, tuple[int, int]]:
    """For each boundary in `old` that no change spans, what `new` inserts there."""
    found = {0: (0, 0)}
    for tag, start, end, to, to_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "insert":
            found[start] = (to, to_end)
        elif tag == "equal":
            found |= {start + step: (to + step, to + step) for step in range(1, end - start + 1)}
        else:
            found[end] = (to_end, to_end)
    return found


def stretches(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Stretch]:
    """Cuts the versions as finely as both sides' changes allow. A stretch with no base holds insertions."""
    mine, other = _boundaries(base, ours), _boundaries(base, theirs)
    cuts = sorted(mine.keys() & other.keys())
    for at, then in zip(cuts, [*cuts[1:], None], strict=True):
        if mine[at][0] < mine[at][1] or other[at][0] < other[at][1]:
            yield Stretch(range(at, at), range(*mine[at]), range(*other[at]))
        if then is not None:
            yield Stretch(range(at, then), range(mine[at][1], mine[then][0]), range(other[at][1], other[then][0]))


def shared_ends(ours: Sequence[str], theirs: Sequence[str]) -> tuple[int, int]:
    """How many items both start with, and how many others both end with."""
    limit = min(len(ours), len(theirs))
    head = next((at for at in range(limit) if ours[at] != theirs[at]), limit)
    return head, next((at for at in range(limit - head) if ours[-1 - at] != theirs[-1 - at]), limit - head)
