"""What `recall` searches, and its ranking."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import Project
from self_improve.text.newlines import newline_of

REASONS = ("revoked", "superseded", "discarded", "expired", "muted", "other-project")


@dataclass(frozen=True)
class Match:
    known: KnownEntry
    score: int
    excluded: str
    """One of `REASONS`, if the entry is shown only with `--all`."""


def search(entries: list[KnownEntry], terms: list[str], project: Project) -> list[Match]:
    """The best match first, and of equals the one with the latest id."""
    matches = []
    for known in entries:
        score = _score(known.entry, terms)
        if score and known.entry.status != "example":
            matches.append(Match(known, score, _why_excluded(known, project)))
    return sorted(matches, key=lambda match: (match.score, match.known.entry.id.partition("-")[2]), reverse=True)


def _score(entry: Entry, terms: list[str]) -> int:
    """A term counts 2 in the content, 1 in the context, and 5 as the id. One found only elsewhere counts 1."""
    name, content, context = entry.id.lower(), entry.summary.lower(), entry.get("context").lower()
    rest = _without_bookkeeping(entry)
    score = 0
    for term in terms:
        points = 5 * (term == name) + 2 * (term in content) + (term in context)
        score += points or (term in rest)
    return score


def _without_bookkeeping(entry: Entry) -> str:
    rest = entry.text.lower()
    for name in ("status", "source", "scope", "verified", "supersedes", "priority", "project-id"):
        rest = rest.replace(entry.get(name).lower() or "\0", "", 1)
    for label in (entry.id.lower(), *entry.parts):
        rest = rest.replace(label, "", 1)
    return rest


def _why_excluded(known: KnownEntry, project: Project) -> str:
    if known.entry.status in REASONS:
        return known.entry.status
    if known.entry.is_expired(known.today):
        return "expired"
    if known.is_muted:
        return "muted"
    return "" if known.applies_in(project) else "other-project"


def tally(matches: list[Match]) -> dict[str, int]:
    """How many matches are excluded for each reason."""
    counts = Counter(match.excluded for match in matches)
    return {reason: counts[reason] for reason in REASONS if counts[reason]}


def loose_lines(documents: list[Document], terms: list[str]) -> Iterator[tuple[Path, int, str]]:
    """Matching lines outside the entries, with their numbers: notes in a form of the writer's own."""
    for document in documents:
        for number, line in _lines_between_entries(document):
            if not line.startswith("# ") and any(term in line.lower() for term in terms):
                yield document.file, number, line.strip()


def _lines_between_entries(document: Document) -> Iterator[tuple[int, str]]:
    edges = [0]
    for entry in document.entries:
        if entry.status != "example":
            edges += [entry.start, entry.end]
    edges.append(len(document.text))
    number, counted, newline = 1, 0, newline_of(document.text)[-1]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        number += document.text.count(newline, counted, start)
        counted = start
        yield from enumerate(document.text[start:end].split(newline), number)
