"""Finds new advice that may have been meant to replace older advice. Both are served until the user has said which."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.events.digest import digest
from self_improve.recall import precedence
from self_improve.recall.catalog import KnownEntry
from self_improve.store.ledger.flags import About, Subject
from self_improve.text import corrections
from self_improve.text.language.stance import stance

_LATEST = 10
"""How many of the user's latest words are held against the others."""


@dataclass(frozen=True)
class Correction:
    new: KnownEntry
    old: KnownEntry

    @property
    def subject(self) -> Subject:
        """The user's answer is for these words. True takes the old advice back."""
        return About.CORRECTION.of(digest(f"{self.new.entry.summary}\n{self.old.entry.summary}"))


def among(lessons: list[KnownEntry]) -> list[Correction]:
    """`lessons` are live, and apply in one project."""
    advice = sorted((known for known in lessons if known.is_standing), key=_when)
    first = max(0, len(advice) - _LATEST)
    return [
        Correction(new, old)
        for at, new in enumerate(advice[first:], first)
        for old in advice[:at]
        if _may_replace(new, old)
    ]


def _when(known: KnownEntry) -> tuple[object, ...]:
    return known.last_day, known.last_moment


def _may_replace(new: KnownEntry, old: KnownEntry) -> bool:
    """Narrower advice is an exception, and no correction. What the judge has let stand is no conflict."""
    scopes = {(bool(known.project_name), known.entry.get("paths")) for known in (new, old)}
    if len(scopes) > 1 or (new.is_judged and old.is_judged) or precedence.was_put_back(old, new):
        return False
    found = corrections.conflict(new.entry.summary, old.entry.summary)
    is_overruled = found == "sure" and stance(new.entry.summary).opposes(stance(old.entry.summary))
    return bool(found) and not is_overruled
