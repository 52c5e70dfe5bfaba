"""All that anybody can ask for a lesson. `Lessons.apply` carries each out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from self_improve.store.ledger.lesson import Author, Ending, Evidence, Words


@dataclass(frozen=True)
class Add:
    words: Words
    author: Author


@dataclass(frozen=True)
class Attach:
    lesson: int
    evidence: Sequence[Evidence]
    instead_of: Sequence[Evidence] = ()


@dataclass(frozen=True)
class Reword:
    """It changes nothing where the words of a higher author stand."""

    lesson: int
    words: Words
    author: Author


@dataclass(frozen=True)
class Merge:
    """The lesson ends, and its evidence counts for the other."""

    lesson: int
    into: int


@dataclass(frozen=True)
class Retire:
    lesson: int
    ending: Ending = "undone"


Request = Add | Attach | Reword | Merge | Retire
