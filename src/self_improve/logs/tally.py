"""The one pass over the records. Everything else is worked out from what it keeps."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from self_improve.logs import templates
from self_improve.logs.record import ERROR, INFO, WARN, Record
from self_improve.logs.timeline import Key, Timeline

MOST_KINDS = 20_000
MOST_MODULES = 20_000
RETRY = re.compile(r"(?i)\bretr(?:y|ying|ies|ied)\b")
_BATCH = 4096
_EXAMPLE = 900


@dataclass(slots=True)
class Kind:
    """The lines of one level, shape and module."""

    key: Key
    example: str
    """The first in alphabetical order, which does not depend on the order of the lines. It is not redacted."""
    count: int = 0
    timed: int = 0
    first: float = math.inf
    last: float = -math.inf

    @property
    def level(self) -> str:
        return self.key[0]

    @property
    def shape(self) -> str:
        return self.key[1]

    @property
    def module(self) -> str:
        return self.key[2]


class Tally:
    def __init__(self, is_grouped: bool = False) -> None:
        self.is_grouped = is_grouped
        """Equal failures have equal messages already, as in our ledger, so nothing is masked."""
        self.lines = self.errors = self.warnings = 0
        self.modules: Counter[str] = Counter()
        self.timed, self.untimed = Timeline(is_timed=True), Timeline(is_timed=False)
        self.overflowed: set[str] = set()
        """The levels whose rarest kinds were dropped."""
        self._kinds: dict[str, dict[Key, Kind]] = {ERROR: {}, WARN: {}, INFO: {}}
        self._shape: Callable[[str], str] = str if is_grouped else templates.shape

    def add(self, records: Iterable[Record]) -> None:
        rest = iter(records)
        while batch := list(islice(rest, _BATCH)):
            self._add(batch)
            self.modules.update([record[3] for record in batch])
            self._make_room()

    def _add(self, batch: list[Record]) -> None:
        timed, untimed, shape = self.timed, self.untimed, self._shape
        for place, (time, level, message, module) in enumerate(batch, self.lines):
            timeline, moment = (untimed, place) if time is None else (timed, time)
            timeline.lines.fresh.append(moment)
            if level == ERROR:
                self.errors += 1
            elif level == WARN:
                self.warnings += 1
            else:
                timeline.quiet.fresh.append(moment)
                if not (("etry" in message or "etrie" in message) and RETRY.search(message)):
                    continue
                level = INFO
            kinds, key = self._kinds[level], (level, shape(message), module[:200])
            kind = kinds.get(key)
            if kind is None:
                kind = kinds[key] = Kind(key, message[:_EXAMPLE])
            elif message < kind.example:
                kind.example = message[:_EXAMPLE]
            kind.count += 1
            if time is not None:
                kind.timed += 1
                if time < kind.first:
                    kind.first = time
                if time > kind.last:
                    kind.last = time
            if level == ERROR:
                timeline.errors.append((moment, kind.key))
        self.lines += len(batch)

    def _make_room(self) -> None:
        self.timed.make_room()
        self.untimed.make_room()
        for level, kinds in self._kinds.items():
            if len(kinds) > MOST_KINDS:
                commonest = sorted(kinds.values(), key=lambda kind: -kind.count)[: MOST_KINDS // 2]
                self._kinds[level] = {kind.key: kind for kind in commonest}
                self.overflowed.add(level)
        if len(self.modules) > MOST_MODULES:
            self.modules = Counter(dict(self.modules.most_common(MOST_MODULES // 2)))
            self.overflowed.add("module")

    def close(self) -> Tally:
        self.timed.close()
        self.untimed.close()
        return self

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kinds in self._kinds.values() for kind in kinds.values()]

    @property
    def timeline(self) -> Timeline:
        """The one that holds most of the lines."""
        return self.timed if self.timed.lines.total >= self.untimed.lines.total else self.untimed
