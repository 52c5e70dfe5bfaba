"""Which of many sentences could repeat or oppose each other, without comparing each with all the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations

from self_improve.text.language.stance import Stance, rivals_of

_A_LIST = 4
"""So many sentences that differ only in their numbers are a list of things, not a dispute about one."""


def pairs(stances: Iterable[Stance]) -> Iterator[tuple[Stance, Stance]]:
    """Two stances bear on each other only if one has all the other's terms, but for a rival tool. Pairs may repeat."""
    numbered: dict[frozenset[str], list[Stance]] = {}
    distinct = list(dict.fromkeys(stances))
    for stance in distinct:
        if stance.numbers:
            numbered.setdefault(stance.wants or stance.rejects, []).append(stance)
    lists = {words for words, group in numbered.items() if len({said.numbers for said in group}) >= _A_LIST}
    for words in numbered.keys() - lists:
        if words:
            yield from combinations(numbered[words], 2)
    yield from _by_terms(
        [said for said in distinct if said.topic and not (said.numbers and (said.wants or said.rejects) in lists)]
    )


def _by_terms(stances: list[Stance]) -> Iterator[tuple[Stance, Stance]]:
    postings: dict[str, set[int]] = {}
    for number, stance in enumerate(stances):
        for term in stance.topic:
            postings.setdefault(term, set()).add(number)
    for number, stance in enumerate(stances):
        wanted = [stance.topic]
        for term in stance.wants:
            rivals = rivals_of(term)
            wanted += [stance.topic - rivals - {term} | {rival} for rival in rivals]
        for terms in wanted:
            holders = sorted((postings.get(term, set()) for term in terms), key=len)
            yield from ((stance, stances[other]) for other in set.intersection(*holders) if other != number)
