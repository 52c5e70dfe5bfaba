"""Which of a project's lessons may be put before an agent."""

from __future__ import annotations

from self_improve.recall import brief, precedence
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import HINT_FROM
from self_improve.recall.precedence import Settled


def usable(lessons: list[KnownEntry]) -> list[KnownEntry]:
    """The best last."""
    return sorted(
        (known for known in lessons if known.confidence >= HINT_FROM and not known.is_withheld), key=brief.worth
    )


def teaches(known: KnownEntry) -> bool:
    """The older tools logged every failed call. Such an entry, open and with no fix, is no advice."""
    entry = known.entry
    if known.is_learned_elsewhere and not brief.only_quotes_an_error(entry):
        return True
    if entry.kind == "error" and not known.evidence:
        return known.is_worded or (bool(entry.fix) and not entry.get("context").count("hook at "))
    return bool(entry.get("summary") or entry.fix or " " in entry.title)


def settled(lessons: list[KnownEntry]) -> Settled:
    """`lessons` is `catalog.for_project`. A lesson that was made global is not said twice where it was learned."""
    found = usable(lessons)
    here = {(str(known.entry.file), known.entry.id) for known in found}
    return precedence.settle(
        [known for known in found if here.isdisjoint(known.originals)], found[0].flags if found else {}
    )


def unsaid(lessons: list[KnownEntry], loaded_text: str) -> list[KnownEntry]:
    loaded = brief.Loaded(loaded_text)
    return [known for known in lessons if teaches(known) and not loaded.says(known)]
