"""Turns one checked answer into requests for the ledger's lessons."""

from __future__ import annotations

from dataclasses import dataclass, replace

from self_improve.judge.answers import Answer
from self_improve.judge.evidence import Cited
from self_improve.judge.standing_lessons import episode_of
from self_improve.learn import destination
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.entry import JUDGES_FAMILY
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Evidence, Lesson, Words
from self_improve.store.ledger.requests import Add, Attach, Merge, Reword
from self_improve.store.ledger.sighting import JUDGED

_OF_THE_ANSWER = (
    "summary",
    "fix",
    "line",
    "rule",
    "source",
    "everywhere",
    "paths",
    "keys",
    "quotes_output",
    "is_unsafe",
)


@dataclass
class Target:
    """What stands already for an answer's lesson."""

    lessons: list[Lesson]
    known: KnownEntry | None
    """The entry that lives on."""


class Requests:
    """For the answers of one reply."""

    def __init__(self, book: Ledger) -> None:
        self._book, self._apply = book, book.lessons.apply
        self._taken: set[int] = set()
        """The rules' lessons that an answer of this reply has taken. Another answer about one is a second lesson."""

    def make(self, answer: Answer, words: Words, cited: list[Cited], target: Target) -> dict[int, Evidence]:
        """Returns the lessons that have the answer's words or its evidence now: by id, one citation of each."""
        standing = self._standing(target)
        evidence, episodes = self._cited(answer, cited, standing)
        needed = 2 if _has_to_wait(answer, words, cited, target) else 1
        evidence = [_as_a_citation(item, words, needed) for item in evidence if not self._is_forgotten(words, item)]
        if not evidence:
            return {}
        judged = [lesson.id for lesson in standing if lesson.is_cited]
        for number in judged:
            self._apply(Attach(number, (), instead_of=self._book.lessons.evidence_of(number, "judge")))
        made: dict[int, Evidence] = {}
        for own in _by_scope(evidence, words):
            number = self._worded(answer, _joined(words, _best(episodes, words, own)), own, standing, target)
            self._apply(Attach(number, own))
            made[number] = own[0]
            standing = []  # Only the first can take the place of a standing lesson.
        self._merge_into(next(iter(made)), judged)
        return made

    def _merge_into(self, staying: int, lessons: list[int]) -> None:
        for number in lessons:
            if number != staying:
                self._apply(Merge(number, into=staying))

    def _standing(self, target: Target) -> list[Lesson]:
        """As they are now, after the earlier answers. The one that should live on comes first."""
        first = [catalog.record_of(self._book, target.known.entry)] if target.known else []
        others = sorted(target.lessons, key=lambda lesson: (not lesson.entry_id, not lesson.is_cited))
        numbers = dict.fromkeys(lesson.id for lesson in (*first, *others) if lesson.id not in self._taken)
        return list(filter(None, map(self._book.lessons.find, numbers)))

    def _cited(self, answer: Answer, cited: list[Cited], standing: list[Lesson]) -> tuple[list[Evidence], list[Words]]:
        """The lesson's citations, old and new, and those episodes from which it can take its example."""
        evidence: dict[str, Evidence] = {}
        episodes: dict[tuple[str, str], Words] = {}
        for lesson in standing:
            kept = self._book.lessons.evidence_of(lesson.id, "judge") or _first_named(lesson, answer)
            evidence |= {episode_of(item): item for item in kept}
            if kept:
                episodes[lesson.words.session, lesson.words.event] = lesson.words
        for one in cited:
            if one.name in answer.cited or one.name not in evidence:
                seen = one.sighting()
                evidence[one.name] = seen.as_evidence("judge")
                episodes[seen.session, seen.event] = seen.alone()
        return sorted(evidence.values(), key=lambda item: (item.time, item.event)), list(episodes.values())

    def _is_forgotten(self, words: Words, item: Evidence) -> bool:
        return self._book.tombstones.bar_sighting(replace(words, key="", time=item.time))

    def _worded(self, answer: Answer, words: Words, own: list[Evidence], standing: list[Lesson], target: Target) -> int:
        """A standing lesson gets the words and keeps its id and its key. With none that fits, one is added."""
        lesson = next((lesson for lesson in standing[:1] if _can_take(lesson, words, own)), None)
        if target.known and not target.known.lesson and standing and standing[0].entry_id == target.known.entry.id:
            lesson = standing[0]  # Somebody else's entry gets the evidence, and keeps its words.
            scope = replace(lesson.words, project=words.project, repo=words.repo, everywhere=words.everywhere)
            return self._apply(Reword(lesson.id, scope, Author.USER))
        if not lesson:
            return self._apply(Add(replace(words, key=f"{JUDGES_FAMILY}:{answer.id}"), Author.JUDGE))
        if not lesson.is_cited:
            self._taken.add(lesson.id)
        return self._apply(Reword(lesson.id, replace(words, key=lesson.words.key), Author.JUDGE))


def _first_named(lesson: Lesson, answer: Answer) -> list[Evidence]:
    """One episode is enough for the others to follow, and this one is there even if its events are gone."""
    return [item for item in lesson.evidence if episode_of(item) in answer.same][:1]


def _has_to_wait(answer: Answer, words: Words, cited: list[Cited], target: Target) -> bool:
    """Whether a lesson from failures needs a second session: the judge says so, or it does not say what to do."""
    if words.kind != "error" or (target.known and (target.known.is_judged or not answer.lesson)):
        return False
    if not answer.lesson:  # It only adds evidence to one that waits.
        return True
    return answer.wait or not (words.fix or any(episode.is_refusal for episode in cited))


def _as_a_citation(item: Evidence, words: Words, sessions_needed: int) -> Evidence:
    """An episode of another kind than the lesson supports it, but is not enough to give it an entry."""
    needed = sessions_needed if item.kind == words.kind else 0
    return item._replace(found_by="judge", key="", source=words.source, sessions_needed=needed, is_quoted=True)


def _by_scope(evidence: list[Evidence], words: Words) -> list[list[Evidence]]:
    """A lesson about a project that has been cited in several is one lesson in each. The answer's own comes first."""
    by_origin: dict[str, list[Evidence]] = {}
    for item in sorted(evidence, key=lambda item: item.origin != words.origin):
        by_origin.setdefault("" if words.everywhere else item.origin, []).append(item)
    return list(by_origin.values())


def _best(episodes: list[Words], words: Words, evidence: list[Evidence]) -> Words:
    """The episode that shows the lesson best, and of equals the earliest."""

    def merit(episode: Words) -> tuple[bool, int, bool]:
        check = words.check if words.kind == "learning" else episode.check
        return episode.kind == words.kind, bool(episode.bad or check) + bool(episode.good), bool(episode.fix_event)

    episodes = [episode for episode in episodes if words.everywhere or episode.origin == evidence[0].origin]
    if episodes:
        return max(sorted(episodes, key=lambda episode: (episode.time, episode.event)), key=merit)
    shared = set(Evidence._fields) & set(vars(words))
    return Words(**{name: getattr(evidence[0], name) for name in shared}, title=words.title)


def _joined(words: Words, episode: Words) -> Words:
    """The answer's words, with the episode as their example."""
    joined = replace(episode, **{name: getattr(words, name) for name in _OF_THE_ANSWER}, reason=JUDGED, facts={})
    if words.kind == "learning":
        joined.check = words.check
    if words.kind == "error":
        joined.title = words.title
    return joined


def _can_take(lesson: Lesson, words: Words, evidence: list[Evidence]) -> bool:
    """Its entry is in the right file for these words, and no other project would lose it."""
    if lesson.words.kind != words.kind:
        return False
    has_the_scope = lesson.words.everywhere == words.everywhere and lesson.words.origin == words.origin
    if has_the_scope or lesson.author is Author.USER:
        return True
    if not (words.everywhere or lesson.is_cited or all(item.origin == words.origin for item in lesson.evidence)):
        return False
    return not lesson.entry_id or lesson.file == destination.file_for(words, evidence)
