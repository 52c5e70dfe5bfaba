"""Makes one lesson of what several folders each learned, once they are one project."""

from __future__ import annotations

from self_improve.recall import catalog
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.requests import Merge
from self_improve.text.corrections import says_nothing_new


def merge(book: Ledger, project: Project, own: set[int]) -> None:
    """The project's `own` lessons stay, with their ids and rules. Of the others, one that is served stays.

    So a user who has deleted or retired six of seven copies keeps the seventh.
    """
    entries = catalog.load(workspace.for_reading(project), book=book, forgiving=True).known
    live = {known.record.id: known for known in entries if known.record and known.is_live}
    as_learned = {number for number, known in live.items() if known.as_learned}
    lessons = [lesson for lesson in book.lessons.all() if lesson.entry_id and lesson.is_learned]
    lessons = [lesson for lesson in lessons if lesson.words.origin == project.origin and not lesson.words.everywhere]

    def are_one(lesson: Lesson, other: Lesson) -> bool:
        return lesson.key == other.key or ({lesson.id, other.id} <= as_learned and _say_the_same(lesson, other))

    staying = [lesson for lesson in lessons if lesson.id in own]
    moved = [lesson for lesson in lessons if lesson.id not in own]
    for lesson in sorted(moved, key=lambda lesson: lesson.id not in live):
        if same := next((other for other in staying if are_one(lesson, other)), None):
            book.lessons.apply(Merge(lesson.id, into=same.id))
        else:
            staying.append(lesson)


def _say_the_same(lesson: Lesson, other: Lesson) -> bool:
    one, two = lesson.words, other.words
    if (one.kind, one.paths, one.source == "user") != (two.kind, two.paths, two.source == "user"):
        return False
    if one.kind == "error":  # The rules' other failures meet when they are grouped again.
        is_one_failure = bool(one.signature) and one.signature == two.signature
        has_one_wording = (one.summary, one.fix) == (two.summary, two.fix)
        return lesson.is_judged and other.is_judged and (is_one_failure or has_one_wording)
    return says_nothing_new(one.summary, two.summary) and says_nothing_new(two.summary, one.summary)
