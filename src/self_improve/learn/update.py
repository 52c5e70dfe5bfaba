"""Brings the lessons in line with the sightings that have changed. Its cost follows those, not the whole ledger."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

from self_improve.learn import destination, sighting_groups
from self_improve.learn.sighting_groups import Group
from self_improve.store.ledger import links
from self_improve.store.ledger.flags import Flags
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Evidence, Lesson
from self_improve.store.ledger.requests import Add, Attach, Merge, Retire, Reword
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.language.stance import stance


def update_lessons(book: Ledger) -> None:
    for number, seen in book.sightings.unlinked().items():
        book.sightings.link(number, _links_of(seen), _topic_of(seen))
    sightings = book.sightings.changed()
    update = _Update(book, sightings)
    for group in sighting_groups.groups(sightings):
        update.place(group)
    update.finish()
    book.sightings.note_grouped()


def _links_of(seen: Sighting) -> set[int]:
    own = links.of_an_episode(seen.session, seen.event, seen.prompt_id, seen.signature)
    return own | {links.link(name) for name in sighting_groups.names(seen)}


def _topic_of(seen: Sighting) -> set[int]:
    if seen.kind == "error":
        return set()
    return {links.link(seen.origin, term) for term in stance(seen.summary).topic}


def _is_of_an_earlier_release(lesson: Lesson) -> bool:
    return bool(lesson.entry_id) and lesson.author is Author.RULES and not lesson.words.reason


class _Citations:
    """Which of the judge's lessons have the episodes or the errors of some sightings."""

    def __init__(self, book: Ledger, sightings: list[Sighting]) -> None:
        signatures = {seen.signature for seen in sightings if seen.signature}
        cited = book.lessons.citations({seen.session for seen in sightings}, signatures)
        lessons = book.lessons.by_ids({lesson for lesson, _ in cited})
        self.by_episode: dict[tuple[str, str], Lesson] = {}
        self._by_error: dict[tuple[str, str], Lesson] = {}
        for number, item in cited:
            lesson = lessons[number]
            self.by_episode[item.episode] = lesson
            if item.signature:
                self._by_error["" if lesson.words.everywhere else item.origin, item.signature] = lesson

    def lessons_for(self, group: Group) -> list[Lesson]:
        """Those that have its episodes, or else its error. The one with the most comes first."""
        if group.best.kind == "feature":
            return []
        found = [self.by_episode[seen.episode] for seen in group.sightings if seen.episode in self.by_episode]
        if not found:
            errors = [(origin, seen.signature) for seen in group.sightings for origin in (seen.origin, "")]
            found = [self._by_error[error] for error in errors if error in self._by_error]
        lessons = {lesson.id: lesson for lesson in found}
        return [lessons[number] for number, _ in Counter(lesson.id for lesson in found).most_common()]


class _Update:
    """Give it each group with `place`, and then call `finish`."""

    def __init__(self, book: Ledger, sightings: list[Sighting]) -> None:
        self._book, self._apply = book, book.lessons.apply
        self._citations = _Citations(book, sightings)
        self._before: dict[int, list[Evidence]] = defaultdict(list)
        self._after: dict[int, list[Evidence]] = defaultdict(list)
        """By lesson: the rules' evidence in these episodes."""
        for number, item in book.lessons.evidence_to_group_again():
            self._before[number].append(item)
        self._lessons = book.lessons.by_ids(self._before)
        self._by_key: dict[str, list[Lesson]] = defaultdict(list)
        for number, evidence in self._before.items():
            for key in {item.key for item in evidence}:
                self._by_key[key].append(self._lessons[number])
        self._went_to: dict[tuple[str, str], int] = {}
        """By episode: the lesson that has it now."""
        self._added: set[int] = set()

    @cached_property
    def _flags(self) -> Flags:
        return self._book.flags()

    def place(self, group: Group) -> None:
        """A group goes into the judge's lesson that has most of it. Otherwise it is a lesson of the rules."""
        judged, evidence = self._citations.lessons_for(group), group.evidence()
        if judged:
            self._confirm(judged[0], group)
            evidence = self._give_to_the_judged(evidence, judged)
        if evidence:
            lesson = self._lesson_of(group, evidence[0].origin)
            self._after[lesson] += evidence
            for item in evidence:
                self._note_place(item, lesson)

    def _confirm(self, judged: Lesson, group: Group) -> None:
        """Once the rules would keep it too, not only a model vouches for it."""
        is_observed = judged.words.source == "inferred" and group.best.source == "observed"
        if is_observed and sighting_groups.deserves_entry(group, self._flags):
            judged.words = replace(judged.words, source="observed")
            self._apply(Reword(judged.id, judged.words, Author.JUDGE))

    def _give_to_the_judged(self, evidence: list[Evidence], judged: list[Lesson]) -> list[Evidence]:
        """Returns the evidence that is left, since it is of a project in which none of those lessons holds."""
        left = []
        for item in evidence:
            if citing := self._citations.by_episode.get(item.episode):
                self._note_place(item, citing.id)
            elif taker := next((lesson for lesson in judged if lesson.applies_in(item.origin)), None):
                self._after[taker.id].append(item._replace(fix_event="", sessions_needed=0, is_quoted=False))
                self._note_place(item, taker.id)
            else:
                left.append(item)
        return left

    def _note_place(self, item: Evidence, lesson: int) -> None:
        """A prompt that a hook reported gets its id later, so both of its names count."""
        self._went_to[item.session, item.event] = self._went_to[item.episode] = lesson

    def _lesson_of(self, group: Group, origin: str) -> int:
        for lesson in self._by_key[group.key]:
            if self._is_outgrown(lesson, group):
                continue
            if not lesson.is_cited:
                if lesson.key == group.key:  # Otherwise it says the same as another group, whose words stand.
                    self._apply(Reword(lesson.id, group.best, Author.RULES))
                return lesson.id
            if lesson.applies_in(origin) and group.best.kind != "error":
                return lesson.id
        number = self._apply(Add(group.best, Author.RULES))
        self._added.add(number)
        return number

    def _is_outgrown(self, lesson: Lesson, now: Group | Lesson) -> bool:
        """A release that kept no reasons gave it an entry, and today it would only be a candidate."""
        return _is_of_an_earlier_release(lesson) and not sighting_groups.deserves_entry(now, self._flags)

    def finish(self) -> None:
        for number in {**self._after, **self._before}:
            self._apply(Attach(number, self._after.get(number, ()), instead_of=self._before.get(number, ())))
        emptied = [lesson for lesson in self._lessons.values() if self._is_emptied(lesson)]
        # Of several that have become one, the earliest with an entry lives on.
        emptied.sort(key=lambda lesson: (not lesson.entry_id, self._before[lesson.id][0].time))
        for lesson in emptied:
            self._end(lesson)

    def _is_emptied(self, lesson: Lesson) -> bool:
        if lesson.id in self._after or lesson.is_cited:
            return False
        return not self._book.lessons.evidence_of(lesson.id, "rules")

    def _end(self, lesson: Lesson) -> None:
        """The rules find its episodes under another key now, as after a late fix, or not at all."""
        before = self._before[lesson.id]
        places = [self._went_to.get((item.session, item.event)) or self._went_to.get(item.episode) for item in before]
        successors = list(dict.fromkeys(filter(None, places)))
        if any(self._lives_on_as(lesson, successor) for successor in successors):
            return
        if lesson.author is Author.USER:
            return
        if _is_of_an_earlier_release(lesson):  # Its entry keeps what the earlier release had found.
            self._apply(Attach(lesson.id, [item._replace(found_by="earlier") for item in before]))
            self._apply(Retire(lesson.id, "outgrown"))
        elif successors:
            self._apply(Merge(lesson.id, into=successors[0]))
        elif not self._book.lessons.evidence_of(lesson.id, "log"):
            self._apply(Retire(lesson.id))

    def _lives_on_as(self, lesson: Lesson, successor: int) -> bool:
        """A successor with no entry yet gives its words and its evidence to the lesson, which keeps its id."""
        new = self._book.lessons.get(successor)
        is_free = successor in self._added or (bool(lesson.entry_id) and not new.entry_id)
        if not is_free or self._is_outgrown(lesson, new):
            return False
        if lesson.entry_id and lesson.file != destination.file_for(new.words, new.evidence):
            return False
        self._apply(Reword(lesson.id, new.words, new.author))
        self._apply(Merge(successor, into=lesson.id))
        self._went_to = {name: lesson.id if place == successor else place for name, place in self._went_to.items()}
        return True
