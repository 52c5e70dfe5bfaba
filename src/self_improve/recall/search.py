"""What `recall` searches, and its ranking."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from self_improve.store.entries import markdown
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.markdown import Document

REASONS = ("revoked", "superseded", "discarded", "expired", "muted", "other-project")

Row = Sequence[str]
"""Why an entry is excluded, and then its `texts`."""
Span = tuple[int, int, int]
"""The number of an entry's document, and where it starts and ends there."""


@dataclass
class Listing:
    entry: Entry
    record: dict[str, object]
    applies: bool
    is_withheld: bool
    overruled_by: str | None


@dataclass
class Searchable:
    rows: list[Row]
    spans: list[Span]
    documents: list[Document]
    listing: Callable[[int], Listing]

    def __post_init__(self) -> None:
        pairs = zip(self.rows, self.spans, strict=True)
        self.rows = [row if len(row) > 1 else [*row, *texts(entry_at(span, self.documents))] for row, span in pairs]

    def loose_lines(self, terms: list[str], limit: int) -> list[tuple[Path, int, str]]:
        found = (
            (document.file, *line)
            for number, document in enumerate(self.documents)
            for line in loose_lines(document, [it[1:] for it in self.spans if it[0] == number], terms)
        )
        return list(islice(found, limit))


class Match(NamedTuple):
    number: int
    score: int
    excluded: str


def texts(entry: Entry) -> list[str]:
    """The id, the content, the context, and all but labels and bookkeeping."""
    rest = entry.text.lower()
    for name in ("status", "source", "scope", "verified", "supersedes", "priority", "project-id"):
        rest = rest.replace(entry.get(name).lower() or "\0", "", 1)
    for label in (entry.id.lower(), *entry.parts):
        rest = rest.replace(label, "", 1)
    # A term holds no white space, so each word is needed only once.
    return [
        entry.id.lower(),
        entry.summary.lower(),
        entry.get("context").lower(),
        " ".join(dict.fromkeys(rest.split())),
    ]


def search(rows: Iterable[Row], terms: list[str]) -> list[Match]:
    """Best first, and equals in the order given.

    A term counts 2 in the content, 1 in the context, and 5 as the id. One found only elsewhere in the entry counts 1.
    """
    matches = []
    for number, (excluded, name, content, context, rest) in enumerate(rows):
        score = 0
        for term in terms:
            score += 5 * (term == name) + 2 * (term in content) + (term in context) or (term in rest)
        if score:
            matches.append(Match(number, score, excluded))
    return sorted(matches, key=lambda match: -match.score)


def tally(excluded: list[Match]) -> dict[str, int]:
    counts = Counter(match.excluded for match in excluded)
    return {reason: counts[reason] for reason in REASONS if counts[reason]}


def place_of(entry_id: str) -> str:
    """Of equal matches, the one with the highest comes first."""
    return entry_id.partition("-")[2]


def entry_at(span: Span, documents: list[Document]) -> Entry:
    document, (_, start, end) = documents[span[0]], span
    return markdown.parse(document.text[start:end], document.file).entries[0]


def loose_lines(document: Document, spans: list[tuple[int, int]], terms: list[str]) -> Iterator[tuple[int, str]]:
    """Matching lines outside the entries' `spans`: notes in a form of the writer's own."""
    fits = cache(lambda text: any(term in text.lower() for term in terms))
    edges = [0, *(edge for span in sorted(spans) for edge in span), len(document.text)]
    first, counted = 1, 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        gap = document.text[start:end]
        if fits(gap):
            first, counted = first + document.text.count("\n", counted, start), start
            lines = enumerate(gap.split("\n"), first)
            yield from ((at, it.strip()) for at, it in lines if fits(it) and it.strip() and not it.startswith("# "))
