"""The ranking of `recall`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from self_improve.recall.catalog import Known
from self_improve.store import files
from self_improve.store.entry import Entry
from self_improve.store.markdown import Document
from self_improve.store.workspace import Project

REASONS = ("revoked", "superseded", "discarded", "expired", "other-project")


@dataclass
class Match:
    known: Known
    score: int
    excluded: str


def score(entry: Entry, terms: list[str]) -> int:
    """2 in the content, 1 in the context, 5 for the id. A term found only elsewhere in the entry counts 1."""
    content, context = entry.summary.lower(), entry.get("context").lower()
    rest = entry.text.lower()
    for name in ("status", "source", "scope", "verified", "supersedes", "priority", "project-id"):
        rest = rest.replace(entry.get(name).lower() or "\0", "", 1)
    for label in (entry.id.lower(), *entry.parts):
        rest = rest.replace(label, "", 1)
    return sum(
        5 * (term == entry.id.lower()) + 2 * (term in content) + (term in context) or (term in rest) for term in terms
    )


def search(everything: list[Known], terms: list[str], project: Project) -> list[Match]:
    """Best first; of equals, the newest id."""
    scored = ((known, score(known.entry, terms)) for known in everything if known.entry.status != "example")
    matches = [Match(known, points, _why_excluded(known, project)) for known, points in scored if points]
    return sorted(matches, key=lambda match: (match.score, match.known.entry.id.partition("-")[2]), reverse=True)


def _why_excluded(known: Known, project: Project) -> str:
    if known.entry.status in REASONS:
        return known.entry.status
    if known.entry.is_expired(known.today):
        return "expired"
    return "" if known.applies_in(project) else "other-project"


def tally(excluded: list[Match]) -> dict[str, int]:
    counts = Counter(match.excluded for match in excluded)
    return {reason: counts[reason] for reason in REASONS if counts[reason]}


def loose_lines(document: Document, terms: list[str]) -> list[tuple[int, str]]:
    """Matching lines that belong to no entry: notes in a form of the writer's own."""
    owned = {entry.line + offset for entry in document.entries for offset in range(entry.text.count("\n") + 1)}
    lines = enumerate(files.read(document.file).split("\n"), 1)
    return [
        (number, line.strip())
        for number, line in lines
        if number not in owned and not line.lstrip("\ufeff").startswith("# ") and any(t in line.lower() for t in terms)
    ]
