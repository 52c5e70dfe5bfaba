"""A lesson as an instinct: one trigger, one action, and a confidence."""

from __future__ import annotations

import re
from typing import Any

from self_improve.recall import selection, tiers
from self_improve.recall.catalog import KnownEntry
from self_improve.text.excerpt import one_line, redacted

_LIMIT = 4000
_PLACES = {"for": "when working on", "in": "when working in", "on": "when working on"}
_OCCASIONS = (
    "commit|push|merge|rebase|release|deploy|build|test|run|pull|pr\\b|change|edit|install|migration|review|task"
)
_CONDITION = re.compile(
    r"(?i)^(?:when|whenever|if|before|after|while|for|in|on) [^,:]{3,120}(?=[,:] )"
    # `Name a file after the module` has no condition.
    r"|\b(?:when|whenever|if|while|(?:before|after)"
    rf"(?= (?:\w+ing|you|we|i|each|every|any|(?:the |an? )?(?:{_OCCASIONS})\w*)\b))"
    r" [^,;]{3,120}?(?=\.?$)"
)


def is_one(known: KnownEntry) -> bool:
    """It holds, and it says what to do."""
    entry = known.entry
    has_action = entry.kind == "learning" or (entry.kind == "error" and bool(entry.fix))
    return has_action and known.is_live and selection.teaches(known) and not known.is_withheld


def record(known: KnownEntry) -> dict[str, Any]:
    entry = known.entry
    summary, fix = _flat(entry.summary), _flat(entry.fix)
    said = "The user said so" if known.is_users_word else ""
    seen = f"Seen {len(known.evidence)} time(s) in {known.sessions} session(s)" if known.evidence else ""
    used = f"Its fix was used and worked {known.times('used')} time(s)" if known.times("used") else ""
    return {
        "id": entry.id,
        "trigger": summary if entry.kind == "error" else _trigger(known, summary),
        "action": fix if entry.kind == "error" else f"{summary} {fix}".strip(),
        "confidence": known.confidence,
        "domain": _flat(entry.get("area")) or None,
        "scope": f"project:{_flat(known.project_name)}" if known.project_name else "global",
        "project_id": _flat(entry.get("project-id")) or None,
        "kind": entry.kind,
        "tier": tiers.tier(known),
        "evidence": [part for part in (said, seen, used) if part],
        "created": str(known.first_day),
        "last_observed": str(known.last_day),
    }


def _trigger(known: KnownEntry, summary: str) -> str:
    if condition := _CONDITION.search(summary):
        first, _, rest = condition[0].partition(" ")
        return f"{_PLACES.get(first.lower(), first.lower())} {rest}"
    subject = _flat(known.entry.get("paths") or known.entry.get("area"))
    return f"when working on {subject}" if subject else f"when working in {_flat(known.project_name) or 'any project'}"


def _flat(text: str) -> str:
    return one_line(redacted(text, _LIMIT), _LIMIT)
