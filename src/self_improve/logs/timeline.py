"""When the lines of a log came, in bounded memory and whatever their order in the file."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate

Key = tuple[str, str, str]
"""A level, a message's shape, and a module."""

MOST_ERRORS = 100_000
MOST_MOMENTS = 50_000


class Traffic:
    """Counts lines by time: exactly while they are few, then in the narrowest buckets that fit."""

    def __init__(self) -> None:
        self.fresh: list[float] = []
        self.total = 0
        self._width = 2.0**-10
        self._buckets: Counter[float] = Counter()
        self._edges: list[float] = []
        self._sums: list[int] = []

    def make_room(self) -> None:
        if self._buckets or len(self.fresh) > MOST_MOMENTS:
            width = self._width
            self._buckets.update([moment // width for moment in self.fresh])
            self.fresh.clear()
        while len(self._buckets) > MOST_MOMENTS:
            wider: Counter[float] = Counter()
            for bucket, count in self._buckets.items():
                wider[bucket // 2] += count
            self._buckets, self._width = wider, self._width * 2

    def close(self) -> None:
        self.make_room()
        self.fresh.sort()
        self._edges = sorted(self._buckets)
        self._sums = [0, *accumulate(map(self._buckets.__getitem__, self._edges))]
        self.total = len(self.fresh) + self._sums[-1]

    def before(self, moment: float) -> int:
        """How many lines surely came earlier."""
        if self._edges:
            return self._sums[bisect_left(self._edges, moment // self._width)]
        return bisect_left(self.fresh, moment)

    def until(self, moment: float) -> int:
        """How many may have come no later."""
        if self._edges:
            return self._sums[bisect_right(self._edges, moment // self._width)]
        return bisect_right(self.fresh, moment)


class Timeline:
    """Its moments are seconds if it `is_timed`, and otherwise places in the file."""

    def __init__(self, is_timed: bool) -> None:
        self.is_timed = is_timed
        self.lines = Traffic()
        self.quiet = Traffic()
        """The lines that are neither errors nor warnings."""
        self.errors: list[tuple[float, Key]] = []
        self.is_cut = False
        """Only the latest errors are left."""

    def make_room(self, slack: int = MOST_ERRORS // 2) -> None:
        self.lines.make_room()
        self.quiet.make_room()
        if len(self.errors) > MOST_ERRORS + slack:
            self.errors.sort()
            del self.errors[:-MOST_ERRORS]
            self.is_cut = True

    def close(self) -> None:
        self.make_room(slack=0)
        self.errors.sort()
        self.lines.close()
        self.quiet.close()
