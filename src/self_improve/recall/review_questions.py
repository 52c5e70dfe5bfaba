"""What waits for the user's word: candidates, fixes that are unsafe, and conflicts."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from self_improve.events.digest import digest
from self_improve.recall import lost, precedence, selection
from self_improve.recall.catalog import Catalog, KnownEntry
from self_improve.recall.lost import Loss
from self_improve.store.disk import places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.sighting import TO_REMEMBER
from self_improve.text.excerpt import one_line, redacted


@dataclass(frozen=True)
class Question:
    subject: Subject
    """What the flag is filed under."""
    kind: Literal["unsafe fix", "conflict", "candidate", "follow-up", "lost"]
    summary: str
    fix: str
    context: str
    count: int
    lesson: Lesson | None = field(default=None, compare=False)
    lost: tuple[Loss, ...] = field(default=(), compare=False)

    @property
    def id(self) -> str:
        return id_of(self.subject)


def id_of(subject: Subject) -> str:
    return digest(subject)[:8]


def _about_a_tie(tie: precedence.Tie) -> Question:
    first, second = (
        f"{one_line(redacted(precedence.words(known.entry)), 240)} ({known.entry.id})"
        for known in (tie.first, tie.second)
    )
    why = "They conflict, and neither is newer or more specific. Until you choose, neither is served."
    return Question(tie.subject, "conflict", f"Accept to follow: {first}", f"Reject to follow: {second}", why, 0)


def about_losses(book: Ledger, project: Project, found: Catalog) -> list[Question]:
    return [_about_a_loss(group) for group in lost.groups(book, project, found)]


def _about_a_loss(group: list[Loss]) -> Question:
    first, file = group[0], places.shown(group[0].file)
    why = f"It is no longer in {file}, as after `git reset`, a sync or a stale save. Accept to restore it."
    words = first.summary, first.fix
    if len(group) > 1:
        words = f"{file} is gone, with {len(group)} lessons.", ""
        why = "Accept to restore them from the ledger."
    return Question(first.subject, "lost", *words, why, 0, lost=tuple(group))


def questions(book: Ledger, project: Project, served: list[KnownEntry]) -> list[Question]:
    """Unsafe fixes first, then conflicts, then the best candidates. `served` is `catalog.for_project`."""
    flags = book.flags()
    found = [
        Question(k.approval_key, "unsafe fix", k.entry.summary, k.entry.fix, k.entry.id, len(k.evidence), k.lesson)
        for k in served
        if k.is_withheld
    ]
    found += map(_about_a_tie, selection.settled(served).ties)
    return [question for question in (*found, *candidates(book, project)) if question.subject not in flags]


def candidates(book: Ledger, project: Project, reason: str | None = None) -> list[Question]:
    own = [lesson for lesson in book.lessons.candidates(reason) if lesson.applies_in(project.origin)]
    return [
        Question(
            About.CANDIDATE.of(lesson.key),
            "candidate",
            lesson.words.summary,
            lesson.words.fix,
            lesson.words.context,
            len(lesson.evidence),
            lesson,
        )
        for lesson in sorted(own, key=_promise, reverse=True)
    ]


def _promise(lesson: Lesson) -> tuple[object, ...]:
    is_advice = bool(lesson.words.fix or lesson.words.line or lesson.sessions_needed)
    cost = sum(seen.cost for seen in lesson.evidence)
    return (
        lesson.is_proven,
        lesson.words.reason == TO_REMEMBER,
        is_advice,
        lesson.sessions,
        cost,
        lesson.evidence[-1].time,
    )
