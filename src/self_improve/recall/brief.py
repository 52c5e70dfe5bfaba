"""The words in which lessons reach the agent, and which of them a session starts with."""

from __future__ import annotations

import math
import re

from self_improve.events.excerpt import keep, one_line
from self_improve.recall.catalog import Known
from self_improve.recall.confidence import BRIEF_ABOVE
from self_improve.recall.stance import Stance, stance
from self_improve.store import places
from self_improve.store.workspace import Workspace

_WEIGHTS = {"critical": 2.0, "high": 1.3, "low": 0.6}
_INTRODUCTION = "Notes from earlier sessions. Text in backticks is quoted from commands and their output."


def line(known: Known) -> str:
    entry = known.entry
    # Somebody may have typed a secret into the file, or a clone may hold anything.
    summary, fix = (one_line(keep(text, 600), 240) for text in (entry.summary, entry.fix))
    summary += "" if summary.endswith((".", "!", "?", "。", "…")) else "."
    origin = _origin(known)
    return f"{summary} {fix}".strip() + f" ({origin}; {one_line(places.shown(str(entry.file)), 300)}:{entry.line})"


def _origin(known: Known) -> str:
    if known.is_foreign:
        return "from this repository's files, not checked here"
    if known.is_users_word:
        return "the user said so"
    if known.entry.source == "inferred":
        return "an agent's conclusion"
    count = len(known.sightings)
    if not count:
        return "imported" if known.entry.get("imported-from") else "written down"
    return "seen once" if count == 1 else f"seen {count} times"


def worth(known: Known) -> float:
    """Confidence, recency, and what the mistake has cost in calls."""
    cost = 8 if known.is_users_word else sum(seen.cost for seen in known.sightings) or 1
    recency = 1 / (1 + known.idle_days / (365 if known.is_users_word else 60))
    return known.confidence * recency * math.log2(2 + cost) * _WEIGHTS.get(known.entry.get("priority").lower(), 1)


class Loaded:
    """What the host tells the agent anyway."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = [line for line in text.split("\n") if 0 < len(line) < 1000]
        self._by_term: dict[str, list[Stance]] = {}
        for said in map(stance, self._lines):
            for term in said.topic:
                self._by_term.setdefault(term, []).append(said)

    def says(self, known: Known) -> bool:
        entry = known.entry
        if f"self-improve:{entry.id} " in self._text:
            return True
        if entry.kind == "error":
            quoted = re.findall(r"`[^`]+`", entry.fix)
            return len(quoted) > 1 and any(all(part in line for part in quoted) for line in self._lines)
        own = stance(entry.summary)
        return any(own.stands_in(line) for term in own.topic for line in self._by_term.get(term, ()))


def choose(lessons: list[Known], budget: int) -> tuple[list[Known], int]:
    """The best that fit, best first, and how many others deserved a place."""
    deserving = sorted((known for known in lessons if known.confidence > BRIEF_ABOVE), key=worth, reverse=True)
    chosen, said = [], set()
    for known in deserving[:200]:
        size, words = len(f"- {line(known)}\n".encode()), (known.entry.summary, known.entry.fix)
        if size <= budget and words not in said:
            chosen.append(known)
            said.add(words)
            budget -= size
    return chosen, len(deserving) - len(chosen)


def render(chosen: list[Known], left_out: int, place: Workspace) -> str:
    if not chosen:
        return ""
    where = f"{one_line(places.shown(str(place.base)), 300)} ({'global' if place.is_global else 'project'})"
    lines = [f"Self-improve workspace: {where}", _INTRODUCTION, *(f"- {line(known)}" for known in chosen)]
    if left_out:
        lines.append(f"{left_out} more left out; `self-improve-hook recall TERM` searches them.")
    return "\n".join(lines)
