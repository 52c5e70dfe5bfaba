"""Adds the sightings of all sessions up to lessons. It starts afresh each time, so order and repeats don't matter."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from self_improve.store.ledger.lesson import Lesson, Sighting
from self_improve.store.ledger.verdicts import About, Verdicts
from self_improve.text.language.stance import stance
from self_improve.text.shell.safety import is_unsafe


def lessons(sightings: list[Sighting]) -> dict[str, Lesson]:
    """`sightings` are in order of time. A group that could never become an entry is left out."""
    failures = _scoped(_explained([seen for seen in sightings if seen.kind == "error"]))
    groups: dict[str, list[Sighting]] = {}
    for seen in [*failures, *_paraphrased([seen for seen in sightings if seen.kind != "error"])]:
        groups.setdefault(f"{'' if seen.everywhere else seen.project}|{seen.key}", []).append(seen)
    hopeful = {key: group for key, group in groups.items() if any(seen.sessions_needed for seen in group)}
    return {key: Lesson(key, _best(group), group) for key, group in hopeful.items()}


def deserves_entry(lesson: Lesson, verdicts: Verdicts) -> bool:
    return verdicts.get(About.CANDIDATE.of(lesson.key), lesson.sessions >= lesson.sessions_needed)


def _explained(failures: list[Sighting]) -> list[Sighting]:
    """Failures with one signature are one lesson: the one whose fix is seen most, or else is surest."""
    models: dict[tuple[str, str], list[Sighting]] = {}
    for seen in failures:
        if seen.fix:
            models.setdefault((seen.project, seen.signature), []).append(seen)
    chosen = {where: _best(group) for where, group in models.items()}
    result = []
    for seen in failures:
        model = chosen.get((seen.project, f"{seen.signature}@{seen.folder}")) if not seen.fix else None
        model = model or chosen.get((seen.project, seen.signature))
        if model and (seen.key, seen.signature) != (model.key, model.signature):
            seen = replace(seen, key=model.key, signature=model.signature)
        result.append(seen)
    return result


def _scoped(failures: list[Sighting]) -> list[Sighting]:
    """Where a project has a fix of its own, the failure is that project's lesson and not the machine's."""
    own = {(seen.project, seen.key) for seen in failures if seen.fix and not seen.everywhere}
    shared = {seen.key for seen in failures if seen.everywhere}
    scopes = ((seen, seen.key in shared and (seen.project, seen.key) not in own) for seen in failures)
    return [seen if seen.everywhere == wide else replace(seen, everywhere=wide) for seen, wide in scopes]


def _paraphrased(statements: list[Sighting]) -> list[Sighting]:
    """Candidates that say the same. A sure statement stands alone here, and meets its equals in the Markdown."""
    result = []
    firsts: dict[tuple[str, str], list[Sighting]] = {}
    for seen in statements:
        if seen.sessions_needed > 1:
            own = stance(seen.summary)
            near = (first for term in sorted(own.topic) for first in firsts.get((seen.project, term), ()))
            same = next((first for first in near if own.repeats(stance(first.summary))), None)
            for term in () if same else own.topic:
                firsts.setdefault((seen.project, term), []).append(seen)
            seen = replace(seen, key=same.key) if same else seen
        result.append(seen)
    return result


def _best(group: list[Sighting]) -> Sighting:
    """Of equals the first, so that an entry's words don't change with every repeat."""
    votes = Counter(seen.fix for seen in group)
    is_safe = {fix: not is_unsafe(fix) for fix in votes}

    def merit(seen: Sighting) -> tuple[object, ...]:
        sureness = -(seen.sessions_needed or 99)
        return seen.source == "inferred", bool(seen.fix), is_safe[seen.fix], sureness, votes[seen.fix]

    return max(group, key=merit)
