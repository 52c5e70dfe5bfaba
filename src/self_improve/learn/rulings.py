"""Lays the judge's rulings over what the rules made. Like `grouping`, it starts afresh each time."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from self_improve.learn.grouping import deserves_entry
from self_improve.store.ledger.lesson import Lesson, Sighting
from self_improve.store.ledger.verdicts import Verdicts

FAMILY = "judged"
_WORDS = ("summary", "fix", "line", "rule", "source", "everywhere", "paths", "quotes_output", "is_unsafe")


def in_words_of(words: Sighting, seen: Sighting) -> Sighting:
    """All of a lesson's rulings have the same words. One of another kind is mere evidence: no session is enough."""
    same = {name: getattr(words, name) for name in _WORDS}
    same["check"] = words.check if words.kind == "learning" else seen.check
    title = words.title if words.kind == "error" else seen.title
    return replace(seen, **same, title=title, sessions_needed=int(seen.kind == words.kind), is_tentative=False)


def lesson_key(seen: Sighting) -> str:
    return f"{'' if seen.everywhere else seen.origin}|{seen.key}"


def applied(lessons: dict[str, Lesson], rulings: list[Sighting], verdicts: Verdicts) -> dict[str, Lesson]:
    """A lesson of the rules goes into the judge's that has most of its episodes, or else that has its error."""
    groups: dict[str, list[Sighting]] = {}
    for seen in sorted(rulings, key=lambda it: (it.time, it.event, it.key)):
        groups.setdefault(lesson_key(seen), []).append(seen)
    judged = {key: Lesson(key, max(group, key=_merit), group) for key, group in groups.items()}
    by_episode = {seen.episode: it for it in judged.values() for seen in it.sightings}
    by_error = {_error(seen): it for it in judged.values() for seen in it.sightings if seen.signature}
    rest = {}
    for key, lesson in lessons.items():
        left = lesson.sightings
        if lesson.best.kind != "feature":
            left = _handed_over(lesson, _heirs(lesson, by_episode, by_error), by_episode, verdicts)
        if left:
            rest[key] = lesson if len(left) == len(lesson.sightings) else replace(lesson, sightings=left)
    for it in judged.values():
        it.sightings.sort(key=lambda seen: (seen.time, seen.event))
    return rest | judged


def _merit(seen: Sighting) -> tuple[int, ...]:
    return seen.sessions_needed, bool(seen.bad or seen.check) + bool(seen.good), bool(seen.fix_event)


def _error(seen: Sighting) -> tuple[str, str]:
    return "" if seen.everywhere else seen.origin, seen.signature


def _heirs(
    lesson: Lesson, by_episode: dict[tuple[str, str], Lesson], by_error: dict[tuple[str, str], Lesson]
) -> list[Lesson]:
    """The likeliest first."""
    found = [by_episode[it.episode] for it in lesson.sightings if it.episode in by_episode]
    errors = ((project, seen.signature) for seen in lesson.sightings for project in (seen.origin, ""))
    found = found or [by_error[it] for it in errors if it in by_error]
    votes = Counter(it.key for it in found)
    return sorted({it.key: it for it in found}.values(), key=lambda it: -votes[it.key])


def _handed_over(
    lesson: Lesson, heirs: list[Lesson], by_episode: dict[tuple[str, str], Lesson], verdicts: Verdicts
) -> list[Sighting]:
    """Returns the sightings that stay, since they are of a project in which no heir holds."""
    if (
        heirs
        and heirs[0].best.source == "inferred"
        and lesson.best.source == "observed"
        and deserves_entry(lesson, verdicts)
    ):
        heirs[0].best = replace(heirs[0].best, source="observed")  # Now not only a model vouches for it.
    left = []
    for seen in (it for it in lesson.sightings if it.episode not in by_episode):
        heir = next((it for it in heirs if it.applies_in(seen.origin)), None)
        if heir:
            heir.sightings.append(replace(seen, fix_event="", sessions_needed=0))
        else:
            left.append(seen)
    return left
