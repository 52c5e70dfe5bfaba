"""Adds sightings up to groups, each of which is one lesson. Their order and repeats make no difference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from self_improve.learn import advice, entry_values
from self_improve.store.ledger.flags import About, Flags
from self_improve.store.ledger.lesson import Evidence, Lesson
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.failures.facts import Facts
from self_improve.text.language.stance import stance

_NAMED = 3
"""How many of its subjects and jobs a lesson names."""


@dataclass
class Group:
    best: Sighting
    """The sighting whose words are used."""
    sightings: list[Sighting]

    @property
    def key(self) -> str:
        return self.best.scoped_key

    @property
    def sessions(self) -> int:
        return len({seen.session for seen in self.sightings})

    @property
    def is_proven(self) -> bool:
        needed = min((seen.sessions_needed for seen in self.sightings if seen.sessions_needed), default=0)
        return 0 < needed <= self.sessions

    def evidence(self) -> list[Evidence]:
        best, found = self.best, []
        for seen in self.sightings:
            is_the_best = (seen.session, seen.event) == (best.session, best.event)
            is_quoted = is_the_best or (seen.summary, seen.fix) == (best.summary, best.fix)
            found.append(seen.as_evidence("rules", self.key, is_quoted))
        return found


def groups(sightings: list[Sighting]) -> list[Group]:
    """`sightings` are in order of time. With each sighting they must include all that share one of its `names`."""
    failures = _scoped(_joined(_confirmed([seen for seen in sightings if seen.kind == "error"])))
    statements = _paraphrased(_untemplated([seen for seen in sightings if seen.kind != "error"]))
    by_key: dict[str, list[Sighting]] = {}
    for seen in (*failures, *statements):
        by_key.setdefault(seen.scoped_key, []).append(seen)
    return [Group(_for_all(alike), alike) for alike in by_key.values()]


def names(seen: Sighting) -> set[str]:
    """Two sightings bear on each other's group only if they share one of these, or are statements on one topic."""
    if seen.kind != "error":
        return {seen.key, seen.summary} if seen.frame else {seen.key}
    forms = [seen, _unproven(seen)] if seen.is_tentative else [seen]
    return {name for form in forms for name in (form.key, form.signature, *_avoided_by(form)) if name}


def deserves_entry(lesson: Lesson | Group, flags: Flags) -> bool:
    return flags.get(About.CANDIDATE.of(lesson.key), lesson.is_proven)


def _confirmed(failures: list[Sighting]) -> list[Sighting]:
    """Until a second session repeats it, a wrong path is nothing, and a fix that may be chance is not stated."""
    sessions: dict[tuple[str, ...], set[str]] = {}
    for seen in failures:
        for claim in (_cure(seen), (seen.origin, seen.signature)):
            sessions.setdefault(claim, set()).add(seen.session)
    kept = (
        seen
        for seen in failures
        if not seen.signature.startswith("path:") or len(sessions[seen.origin, seen.signature]) > 1
    )
    return [_unproven(seen) if seen.is_tentative and len(sessions[_cure(seen)]) < 2 else seen for seen in kept]


def _cure(seen: Sighting) -> tuple[str, ...]:
    """A fix that is advice by itself has a key of its own, whatever the error said."""
    return seen.origin, seen.key, "" if seen.line == seen.fix else str(seen.facts.get("change"))


def _unproven(seen: Sighting) -> Sighting:
    """Without its fix, if the rest is advice enough. Otherwise a candidate, which `review` shows with the fix."""
    bare = entry_values.worded(seen, replace(Facts.stored(seen.facts), change=None))
    words = advice.of(Facts.stored(bare.facts))
    key = (words and words.key) or seen.signature or seen.key
    if words and seen.sessions_needed == 1:
        return replace(bare, key=key, fix_event="", good="", is_unsafe=False)
    return replace(seen, key=key, sessions_needed=0)


def _joined(failures: list[Sighting]) -> list[Sighting]:
    """Failures with one signature are one lesson: the one that is best shown, or a wider one that avoids that."""
    sure = {(seen.origin, seen.key) for seen in failures if seen.fix and seen.sessions_needed == 1}
    alike: dict[tuple[str, str], list[Sighting]] = {}
    for seen in failures:
        alike.setdefault((seen.origin, seen.signature), []).append(seen)
    keys = {where: _widest(_best(group), sure) for where, group in alike.items() if where[1]}
    return [_under(seen, keys.get((seen.origin, seen.signature), seen.key)) for seen in failures]


def _widest(best: Sighting, sure: set[tuple[str, str]]) -> str:
    return next((key for key in _avoided_by(best) if (best.origin, key) in sure), best.key)


def _avoided_by(seen: Sighting) -> Sequence[str]:
    words = advice.of(Facts.stored(seen.facts)) if seen.line and seen.facts else None
    return words.avoided_by if words else ()


def _under(seen: Sighting, key: str) -> Sighting:
    """As evidence for another's lesson, it must not lend that its words."""
    return seen if seen.key == key else replace(seen, key=key, line="", rule="", fix="", fix_event="", everywhere=False)


def _scoped(failures: list[Sighting]) -> list[Sighting]:
    """Where a project has a fix of its own, the failure is that project's lesson and not the machine's."""
    own = {(seen.origin, seen.key) for seen in failures if seen.fix and not seen.everywhere}
    shared = {seen.key for seen in failures if seen.everywhere}
    scopes = ((seen, seen.key in shared and (seen.origin, seen.key) not in own) for seen in failures)
    return [seen if seen.everywhere == wide else replace(seen, everywhere=wide) for seen, wide in scopes]


def _untemplated(statements: list[Sighting]) -> list[Sighting]:
    """A constraint that comes word for word with a task is that task's, however often. An `always` or `never` is the
    task's only if that is a form, filled in differently each time."""
    sessions: dict[tuple[str, str], set[str]] = {}
    fillings: dict[tuple[str, str], set[str]] = {}
    for seen in (seen for seen in statements if seen.frame):
        sessions.setdefault((seen.origin, seen.summary), set()).add(seen.session)
        fillings.setdefault((seen.summary, seen.frame.split()[0]), set()).add(seen.frame)

    def is_of_a_template(seen: Sighting) -> bool:
        if not seen.frame or len(sessions[seen.origin, seen.summary]) < 2:
            return False
        return seen.sessions_needed != 1 or len(fillings[seen.summary, seen.frame.split()[0]]) > 1

    why = "it is part of a template"
    return [replace(seen, sessions_needed=0, reason=why) if is_of_a_template(seen) else seen for seen in statements]


def _paraphrased(statements: list[Sighting]) -> list[Sighting]:
    """Candidates that say the same. A sure statement stands alone here, and meets its equals in the Markdown."""
    result = []
    firsts: dict[tuple[str, str], list[Sighting]] = {}
    for seen in statements:
        if seen.sessions_needed != 1:
            own = stance(seen.summary)
            near = (first for term in sorted(own.topic) for first in firsts.get((seen.origin, term), ()))
            same = next(
                (first for first in near if first.paths == seen.paths and own.repeats(stance(first.summary))), None
            )
            for term in () if same else own.topic:
                firsts.setdefault((seen.origin, term), []).append(seen)
            seen = replace(seen, key=same.key) if same else seen
        result.append(seen)
    return result


def _for_all(group: list[Sighting]) -> Sighting:
    """The best sighting, in words that are true for the others too."""
    best = _best(group)
    if not best.facts or not best.line:
        return best
    facts = Facts.stored(best.facts)
    alike = [facts, *(Facts.stored(seen.facts) for seen in group if seen.line and seen.facts)]
    if facts.change and best.line != best.fix:  # Its fix is for what it names, not for what had another.
        alike = [other for other in alike if other.change in (None, facts.change)]
    named = [other for other in alike if other.cause == facts.cause]
    moves = (facts.change.come for facts in alike if facts.change and facts.change.kind == "directory")
    joined = replace(
        facts,
        subjects=_first_few(facts.subject for facts in named),
        is_typed=all(facts.is_typed for facts in named),
        jobs=_first_few(facts.jobs[0] for facts in alike),
        places=_first_few(moves)[1:],
        fix_folder=facts.fix_folder if len({other.fix_folder for other in alike if other.change}) == 1 else ".",
    )
    whole = entry_values.worded(best, joined)
    if best.line == best.fix:  # Only the advice is about all of them. Each failed in its own way.
        whole = replace(whole, summary=best.summary)
    return replace(whole, everywhere=best.everywhere) if whole.rule or not best.rule else best


def _first_few(words: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(words)][:_NAMED]


def _best(group: list[Sighting]) -> Sighting:
    """Of equals the first, so that an entry's words don't change with every repeat."""
    votes = Counter(map(_way, group))

    def merit(seen: Sighting) -> tuple[object, ...]:
        is_advice, sureness = bool(seen.line or seen.rule), -(seen.sessions_needed or 99)
        is_stated = bool(seen.fix and seen.sessions_needed)
        return seen.source == "inferred", is_advice, is_stated, not seen.is_unsafe, sureness, votes[_way(seen)]

    return max(group, key=merit)


def _way(seen: Sighting) -> str:
    return str(seen.facts.get("change") or seen.fix)
