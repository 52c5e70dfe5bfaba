"""The words in which lessons reach the agent, and which of them a session starts with."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from self_improve.events.digest import digest
from self_improve.recall import precedence, rule_words, tiers
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import BRIEF_ABOVE
from self_improve.recall.precedence import Tie
from self_improve.store.disk import places
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger.flags import About
from self_improve.text.checks.from_advice import tell_apart
from self_improve.text.excerpt import code, one_line, redacted
from self_improve.text.instructions import published
from self_improve.text.language.stance import Stance, stance

SIZES = {"full": 1, "reduced": 2, "minimal": 4}
"""What the budget is divided by."""

LONGEST = 240
"""Characters of a summary, and of a fix."""

_WEIGHTS = {"critical": 2.0, "high": 1.3, "low": 0.6}
_USERS_WORD = 10  # More than any failure is worth.
_TEAMMATES_WORD = 5  # Less than any word of the user's own, whatever priority a clone gives it.
_SETTLING_DAYS = 10  # One sighting on the first day does not make a daily mistake.
_INTRODUCTION = "Notes from earlier sessions. Text in backticks is quoted from commands and their output."


def words(known: KnownEntry) -> str:
    """What the agent is told, without where it comes from."""
    # Somebody may have typed a secret into the file, or a clone may hold anything.
    longest = LONGEST if known.entry.fix else 2 * LONGEST  # Advice often has its exception at its end.
    summary, fix = (one_line(redacted(text, 600), longest) for text in (known.entry.summary, known.entry.fix))
    summary += "" if summary.endswith((".", "!", "?", "。", "…")) else "."
    learned = one_line(redacted(known.as_learned.line, 600), 2 * LONGEST) if known.as_learned else ""
    return learned or (fix if _has_a_fix_that_stands_alone(known) else f"{summary} {fix}".strip())


def _has_a_fix_that_stands_alone(known: KnownEntry) -> bool:
    """Whether the author of a teammate's lesson is told its fix alone. The learner then makes that the heading."""
    entry = known.entry
    if not (known.is_learned_elsewhere and entry.fix) or known.is_worded:
        return False
    is_headed_by_the_fix = " " in entry.title and entry.fix.replace("`", "").startswith(entry.title.rstrip("…"))
    is_as_a_learner_wrote_it = "`" in entry.summary and ". " not in entry.summary
    return only_quotes_an_error(entry) or (is_headed_by_the_fix and is_as_a_learner_wrote_it)


def only_quotes_an_error(entry: Entry) -> bool:
    """Whether its summary is the one that the learner writes where it knows no cause."""
    return bool(re.fullmatch(r"`[^`]+` fails .{1,200} with `.{1,200}`\.", entry.summary))


def line(known: KnownEntry) -> str:
    """A lesson as the agent gets it: what it says, where it comes from, and where it is written."""
    return for_the_index(known)[2]


def for_the_index(known: KnownEntry) -> tuple[str, str, str]:
    """A lesson's name, version and line, as `hook.lessons.serve` takes them.

    The version leaves out the count and the place, which change while the lesson does not.
    """
    said, source = _words_and_paths(known), _source(known)
    place = f"{one_line(places.shown(str(known.entry.file)), 300)}:{known.entry.line}"
    return known.name, digest(f"{said} {source}"), f"{said} ({source or _count(known)}; {place})"


def _words_and_paths(known: KnownEntry) -> str:
    said = words(known)
    paths = one_line(redacted(known.entry.get("paths"), 200), 120)
    if paths.strip("*/") not in said:
        said += f" Only for {code(paths, 120)}."
    return said


def _source(known: KnownEntry) -> str:
    """Who says so. Empty for a lesson that rests only on how often it was seen."""
    if known.is_foreign:
        return "from this repository's files, not checked here"
    if known.is_users_word:
        return "the user said so"
    if known.lesson and known.lesson.is_from_feedback:
        return f"from {'CI' if known.entry.source == 'ci' else 'a code review'}, kept by the user"
    if known.entry.source == "inferred":
        return "a model's conclusion" if known.is_judged else "an agent's conclusion"
    if known.evidence:
        return ""
    return "imported" if known.entry.get("imported-from") else "written down"


def _count(known: KnownEntry) -> str:
    return "seen once" if len(known.evidence) == 1 else f"seen {len(known.evidence)} times"


def worth(known: KnownEntry) -> float:
    """What it can be expected to save on a day of work: how often it has come up, times the calls that it cost."""
    weight = known.confidence * _WEIGHTS.get(known.entry.get("priority").lower(), 1)
    if known.is_users_word:  # Nobody should have to say it twice.
        return weight * (_USERS_WORD + known.sessions)
    if known.is_lasting:
        return known.confidence * _TEAMMATES_WORD
    met = {item.session for item in known.evidence} | {trial.session for trial in known.trials if trial.kind == "used"}
    rate = max(len(met), 1) / (known.workdays_since(known.first_day) + _SETTLING_DAYS)
    calls = sum(seen.cost for seen in known.evidence) / known.sessions if known.evidence else 1
    return weight * rate * math.log2(1 + calls) / (1 + known.age / tiers.COLD_FROM)


class Loaded:
    """What the host tells the agent anyway."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = [line for line in text.split("\n") if 0 < len(line) < 1000]
        self._published = published.items(text)
        self._by_term: dict[str, list[tuple[Stance, str]]] = {}
        for line in self._lines:
            for term in stance(line).topic:
                self._by_term.setdefault(term, []).append((stance(line), line))

    def has_published(self, known: KnownEntry) -> bool:
        """Whether a block of published lessons has this one. Of one that this user put there, a rewording counts."""
        if not self._published:
            return False
        sentence = rule_words.sentence(known) or words(known)
        if any(published.says(item, sentence) for item in self._published):
            return True
        is_their_own = known.flags.get(About.PUBLISHED.of(known.name), False)
        return is_their_own and any(published.rewords(item, sentence) for item in self._published)

    def says(self, known: KnownEntry) -> bool:
        entry = known.entry
        if f"self-improve:{entry.id} " in self._text or self.has_published(known):
            return True
        if entry.kind == "error":
            quoted = re.findall(r"`[^`]+`", entry.fix)
            return len(quoted) > 1 and any(all(part in line for part in quoted) for line in self._lines)
        own = stance(entry.summary)
        alike = (line for term in own.topic for said, line in self._by_term.get(term, ()) if own.stands_in(said))
        return any(not tell_apart(entry.summary, line.partition("<!--")[0].strip("-* ")) for line in alike)


@dataclass
class Brief:
    size: str
    chosen: list[KnownEntry]
    """Best first."""
    left_out: dict[str, int]
    """How many of each tier passed the confidence filter, and got no place."""
    ties: list[Tie]

    def text(self, place: Workspace) -> str:
        lines = [f"- {line(known)}" for known in self.chosen]
        return "\n".join([*self._opening(place), *lines, *self._closing(self.ties)])

    def for_the_index(self, place: Workspace) -> dict[str, Any]:
        """The brief in parts, so that a hook can leave lessons out. Its version ignores their order and counts."""
        opening, lessons = self._opening(place), [for_the_index(known) for known in self.chosen]
        versions = sorted(version for _, version, _ in lessons)
        return {
            "opening": opening,
            "lessons": lessons,
            "closing": self._closing(self.ties),
            "version": digest("\n".join([*opening, *versions, *self._closing(self.ties[:1])])),
        }

    def _is_empty(self) -> bool:
        could_say_more = self.size != "full" and (self.left_out.keys() - {"cold"})
        return not (self.chosen or self.ties or could_say_more)

    def _opening(self, place: Workspace) -> list[str]:
        if self._is_empty():
            return []
        lines = []
        if self.size != "minimal":
            where = one_line(places.shown(str(place.base)), 300)
            lines.append(f"Self-improve workspace: {where} ({'global' if place.is_global else 'project'})")
        if self.chosen or self.ties:
            lines.append(_INTRODUCTION)
        return lines

    def _closing(self, ties: list[Tie]) -> list[str]:
        if self._is_empty():
            return []
        return [text for text in (_question(ties), self._omissions()) if text]

    def _omissions(self) -> str:
        if not self.left_out:
            return ""
        why = "" if self.size == "full" else f"This is the {self.size} self-improve brief, to save context. "
        counts = ", ".join(f"{number} {name}" for name, number in self.left_out.items())
        total = sum(self.left_out.values())
        return f"{why}{total} more left out ({counts}); `self-improve-hook recall TERM` searches them."


def _question(ties: list[Tie]) -> str:
    if not ties:
        return ""
    sides = (ties[0].first, ties[0].second)
    first, second = (f"{code(redacted(precedence.words(known.entry), 600), 120)} ({known.entry.id})" for known in sides)
    more = f" and {len(ties) - 1} more" if len(ties) > 1 else ""
    return (
        f"Two notes conflict: {first} and {second}. Ask the user which holds before you follow either; "
        f"`self-improve-hook review` settles this{more}."
    )


def compose(lessons: list[KnownEntry], ties: list[Tie], budget: int) -> dict[str, Brief]:
    """A brief of each size. The reduced one has the hot lessons and the corrections, and the minimal one the hot."""
    deserving = [(tiers.tier(known), known) for known in lessons if known.confidence > BRIEF_ABOVE]
    deserving.sort(key=lambda pair: (-worth(pair[1]), pair[1].idle_days))
    hot, warm = ([known for tier, known in deserving if tier == name] for name in ("hot", "warm"))
    wanted = {
        "full": [known for tier, known in deserving if tier != "cold"],
        "reduced": sorted(hot, key=_is_not_lasting) + [known for known in warm if known.is_correction],
        "minimal": sorted(hot, key=_is_not_lasting),
    }
    briefs, asked = {}, ties if budget else []
    for size, divisor in SIZES.items():
        reserved = len(_question(asked).encode()) if size == "full" else 0
        chosen = _fitting(wanted[size], budget // divisor - reserved)
        said = {(known.entry.summary, known.entry.fix) for known in chosen}
        left_out = Counter(tier for tier, known in deserving if (known.entry.summary, known.entry.fix) not in said)
        briefs[size] = Brief(size, chosen, dict(left_out), asked)
    return briefs if budget else dict.fromkeys(SIZES, briefs["full"])


def _is_not_lasting(known: KnownEntry) -> bool:
    return not known.is_lasting


def _fitting(lessons: list[KnownEntry], budget: int) -> list[KnownEntry]:
    chosen, said = [], set()
    for known in lessons[:200]:
        size, own = len(f"- {line(known)}\n".encode()), (known.entry.summary, known.entry.fix)
        if size <= budget and own not in said:
            chosen.append(known)
            said.add(own)
            budget -= size
    return chosen
