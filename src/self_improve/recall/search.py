"""The ranking of `recall`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from self_improve.store.entries.entry import Entry
from self_improve.store.entries.markdown import Document

REASONS = ("revoked", "superseded", "discarded", "expired", "muted", "other-project")

Row = Sequence[str]
"""Why an entry is excluded, and then its `texts`."""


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


def loose_lines(document: Document, terms: list[str]) -> list[tuple[int, str]]:
    """Matching lines that belong to no entry: notes in a form of the writer's own."""
    owned = {entry.line + offset for entry in document.entries for offset in range(entry.text.count("\n") + 1)}
    return [
        (number, line.strip())
        for number, line in enumerate(document.text.split("\n"), 1)
        if number not in owned and not line.startswith("# ") and any(t in line.lower() for t in terms)
    ]
