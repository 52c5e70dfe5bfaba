"""What a sentence is for and against, to tell the same advice in other words from its opposite."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from self_improve.events.terms import terms

_AGAINST = (
    r"\b(?:not|never|no|don'?t|doesn'?t|shouldn'?t|avoid|stop|without|instead of|rather than|over)\b"
    r"|不要|不用|不是|不需要|禁止|别"
)
_CLAUSE = r"[,;:，；。]|\. | - |\bbut\b|\band always\b"
_RIVALS = (
    "npm pnpm yarn bun",
    "pip uv poetry pipenv conda",
    "tabs spaces",
    "jest vitest mocha",
    "pytest unittest",
    "rebase merge",
    "single double",
    "docker podman",
    "english chinese",
    "英文 中文",
)


@dataclass(frozen=True)
class Stance:
    wants: frozenset[str]
    rejects: frozenset[str]

    @property
    def topic(self) -> frozenset[str]:
        return self.wants | self.rejects

    def opposes(self, other: Stance) -> bool:
        flipped = (self.wants & other.rejects) | (self.rejects & other.wants)
        smaller, larger = sorted((self.topic, other.topic), key=len)
        if flipped and len(smaller & larger) >= max(0.7 * len(smaller), 0.5 * len(larger)):
            return True
        for rivals in _rivals():
            mine, theirs = self.wants & rivals, other.wants & rivals
            rest = sorted((self.topic - rivals, other.topic - rivals), key=len)
            if mine and theirs and not mine & theirs and rest[0] <= rest[1] and len(rest[1] - rest[0]) < 3:
                return True
        return False

    def repeats(self, other: Stance) -> bool:
        if (self.wants & other.rejects) or (self.rejects & other.wants) or self.opposes(other):
            return False
        smaller, larger = sorted((self.topic, other.topic), key=len)
        shared = len(smaller & larger)
        return bool(shared) and shared >= 0.75 * len(smaller) and shared >= 0.5 * len(larger)

    def stands_in(self, line: Stance) -> bool:
        """A line of a rules file says all this, and maybe more."""
        shared = len(self.wants & line.wants) + len(self.rejects & line.rejects)
        return self.repeats(line) or (shared > 1 and shared >= 0.8 * len(self.topic))


@lru_cache(maxsize=1)
def _rivals() -> list[frozenset[str]]:
    return [frozenset(terms(group)) for group in _RIVALS]


@lru_cache(maxsize=4096)
def stance(sentence: str) -> Stance:
    wants: set[str] = set()
    rejects: set[str] = set()
    for clause in re.split(_CLAUSE, sentence.lower().replace("’", "'")):
        before, *after = re.split(_AGAINST, clause, maxsplit=1)
        wants.update(terms(before))
        rejects.update(terms("".join(after)))
    return Stance(frozenset(wants), frozenset(rejects - wants))
