"""What a sentence is for and against, to tell the same advice in other words from its opposite."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from self_improve.text.language.phrases import TOOLS
from self_improve.text.language.terms import terms

AGAINST = (
    r"\b(?:not|never|no|don'?t|doesn'?t|shouldn'?t|avoid|stop|without|instead of|rather than|over)\b"
    r"|不要|不用|不是|不需要|禁止|别"
)
_CLAUSE = r"[,;:，；。]|\. | - |\bbut\b|\band always\b"
_NUMBER = r"(?<![a-z0-9.])\d+(?:\.\d+)*"
_EXACT = re.compile(r"(?:`|\b(?:run|use|using|with|via|not|of) )(make|just)\b(?! sure)|(?<![^\s`])(--?[a-z][\w-]*)")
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


_SAME_WORD = {
    r"edit|touch|modify|change|alter": "edit",
    r"write|include|put|create|leave": "",
    r"(?:this|the|our) (?:project|repo|repository|codebase)|(?:i )?(?:already )?told you(?: before)?|everything": "",
}


@dataclass(frozen=True)
class Stance:
    """Two sentences are about one thing only if the words of one are all in the other. `src/api` is not `src/db`."""

    wants: frozenset[str]
    rejects: frozenset[str]
    numbers: frozenset[str]
    earlier: frozenset[str]
    """In `A before B`, the words of A."""
    exact: frozenset[str]
    """See `exact_words`."""
    quoted: frozenset[str]
    """What stands in backticks."""

    @property
    def topic(self) -> frozenset[str]:
        return self.wants | self.rejects

    def _is_about_the_same(self, other: Stance) -> bool:
        smaller, larger = sorted((self.topic, other.topic), key=len)
        return bool(smaller) and smaller <= larger and 2 * len(smaller) >= len(larger)

    def _differs(self, other: Stance) -> bool:
        flipped = (self.wants & other.rejects) or (self.rejects & other.wants)
        reordered = self.earlier and other.earlier and not self.earlier & other.earlier
        return bool(flipped or reordered)

    def _bans_part_of(self, other: Stance) -> bool:
        """`Never use pnpm link` leaves `use pnpm` standing."""
        is_a_tool = len(other.wants) == 1 and other.wants <= _tools()
        return (
            is_a_tool and not self.wants and other.wants < self.rejects and not self.rejects - other.wants <= _tools()
        )

    def opposes(self, other: Stance) -> bool:
        if self._bans_part_of(other) or other._bans_part_of(self):
            return False
        if self._is_about_the_same(other) and self._differs(other):
            return True
        if self.wants and self.wants == other.wants and self.numbers and other.numbers:
            return self.numbers != other.numbers
        for rivals in _rivals():
            if (mine := self.wants & rivals) and (theirs := other.wants & rivals) and not mine & theirs:
                fewer, more = sorted((self.topic - rivals, other.topic - rivals), key=len)
                if fewer <= more and len(more - fewer) < 3:
                    return True
        return False

    def repeats(self, other: Stance) -> bool:
        is_same = self._is_about_the_same(other) and self.numbers == other.numbers
        return is_same and self._has_the_commands_of(other) and not self._differs(other) and not self.opposes(other)

    def _has_the_commands_of(self, other: Stance) -> bool:
        """`pytest` is not `pytest -x`, nor is it `pytest tests/unit`."""
        return self.exact == other.exact and (self.quoted <= other.quoted or other.quoted <= self.quoted)

    def adds_to(self, other: Stance) -> bool:
        """It asks for something that the other does not. A ban of a rival, or of a part of what is banned, does not."""
        rivals = _rivals_of_any(other.wants)
        is_within_the_ban = bool(other.rejects) and other.rejects <= self.rejects and not other.wants
        return bool(self.wants - other.topic) or not (is_within_the_ban or self.rejects <= other.topic | rivals)

    def is_wider_than(self, other: Stance) -> bool:
        """It lacks a word that narrows the other, as `never run migrations` lacks `on production`."""
        return bool(other.topic - self.topic - _rivals_of_any(self.wants))

    def is_an_exception_to(self, other: Stance) -> bool:
        """It opposes the other only in a narrower case, as `never use Docker with sudo` does `use Docker`."""
        narrowing = self.topic - other.topic - _rivals_of_any(other.topic)
        opposing = self.rejects if self.rejects & other.wants else self.wants
        return bool(narrowing & opposing)

    def bans_the_tool(self, program: str) -> bool:
        return bool(self.rejects) and self.rejects <= _tools() and not self.rejects.isdisjoint(terms(program))

    def stands_in(self, line: Stance) -> bool:
        """A line of a rules file says all this, and maybe more."""
        has_all = len(self.topic) > 1 and self.topic <= line.topic and self.numbers <= line.numbers
        has_all = has_all and self.exact <= line.exact
        return self.repeats(line) or (has_all and not self._differs(line))


@lru_cache(maxsize=1)
def _rivals() -> list[frozenset[str]]:
    return [frozenset(terms(group)) for group in _RIVALS]


@lru_cache(maxsize=1)
def _tools() -> frozenset[str]:
    return frozenset(terms(" ".join(TOOLS)))


@lru_cache(maxsize=1024)
def rivals_of(term: str) -> frozenset[str]:
    return next((group - {term} for group in _rivals() if term in group), frozenset())


def _rivals_of_any(words: frozenset[str]) -> frozenset[str]:
    return frozenset[str]().union(*map(rivals_of, words))


def exact_words(text: str) -> frozenset[str]:
    """The words of a command that `terms` passes over: its options, and a program with an everyday word for a name."""
    return frozenset(program or option for program, option in _EXACT.findall(text.lower()))


@lru_cache(maxsize=32768)
def stance(sentence: str) -> Stance:
    text = sentence.lower().replace("’", "'")
    numbers = frozenset(re.findall(_NUMBER, text))
    text = re.sub(_NUMBER, " ", text)
    for words, meaning in _SAME_WORD.items():
        text = re.sub(rf"\b(?:{words})(?:ing)?\b", meaning, text)
    text = re.sub(r"\b(?:never|don'?t|do not) ([^,;]{1,80}) without ([^,;]{1,80})", r"\2 before \1", text)
    wants: set[str] = set()
    rejects: set[str] = set()
    for clause in re.split(_CLAUSE, text):
        before, *after = re.split(AGAINST, clause, maxsplit=1)
        wants.update(terms(before))
        rejects.update(terms("".join(after)))
    earlier = text.partition(" before ")[0] if " before " in text else text.partition(" after ")[2]
    exact, quoted = exact_words(sentence), frozenset(re.findall(r"`([^`]+)`", sentence))
    return Stance(frozenset(wants), frozenset(rejects - wants), numbers, frozenset(terms(earlier)), exact, quoted)
