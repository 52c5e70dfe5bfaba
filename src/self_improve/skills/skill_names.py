"""Names that every host accepts for a skill."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import count

LONGEST = 64
_VALID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_FILLER = frozenset(
    "a an the of to in on is it and or for with use run always instead first this that worked s sh py js ts".split()
)


def is_valid(name: str) -> bool:
    return len(name) <= LONGEST and bool(_VALID.fullmatch(name))


def of_words(text: str, most: int = 5) -> str:
    """Empty for a text with no Latin letters."""
    words = dict.fromkeys(word for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in _FILLER)
    return "-".join(list(words)[:most])[: LONGEST - 8].strip("-")


def of_jobs(jobs: Iterable[str]) -> str:
    return of_words(" ".join(jobs)) or "procedure"


def unique(name: str, taken: set[str]) -> str:
    """Adds it to `taken`."""
    free = next(it for number in count(1) if (it := name if number == 1 else f"{name}-{number}") not in taken)
    taken.add(free)
    return free
