"""What waits for the user's word: candidates, fixes that are unsafe, and conflicts."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from self_improve.events.digest import digest
from self_improve.recall import lost, possible_corrections, precedence, selection
from self_improve.recall.catalog import Catalog, KnownEntry
from self_improve.recall.lost import Loss
from self_improve.recall.possible_corrections import Correction
from self_improve.store.disk import places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About, Flags, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.sighting import TO_REMEMBER
from self_improve.text.excerpt import one_line, redacted


@dataclass(frozen=True)
class Question:
    subject: Subject
    """What the flag is filed under."""
    kind: Literal["unsafe fix", "conflict", "correction", "candidate", "follow-up", "lost"]
    summary: str
    fix: str
    context: str
    count: int
    lesson: Lesson | None = field(default=None, compare=False)
    lost: tuple[Loss, ...] = field(default=(), compare=False)
    correction: Correction | None = field(default=None, compare=False)

    @property
    def id(self) -> str:
        return id_of(self.subject)

    @property
    def is_from_feedback(self) -> bool:
        return self.kind == "candidate" and bool(self.lesson and self.lesson.is_from_feedback)

    @property
    def can_be_dismissed(self) -> bool:
        """The brief asks about a conflict, and `doctor` about a loss, for as long as there is no answer."""
        return self.kind not in ("conflict", "lost")

    @property
    def dismissal(self) -> list[Subject]:
        """The flags that dismiss it. Each piece of evidence has one, so that new evidence brings it back."""
        if not self.can_be_dismissed:
            return []
        grounds = [f"{seen.session} {seen.event}" for seen in self.lesson.evidence] if self.lesson else []
        if self.kind != "candidate":  # A candidate's subject changes when its project moves.
            grounds.append(self.subject)
        return [About.DISMISSED.of(digest(f"{self.kind} {ground}")) for ground in grounds]


def id_of(subject: Subject) -> str:
    return digest(subject)[:8]


def _about_a_tie(tie: precedence.Tie) -> Question:
    first, second = (
        f"{one_line(redacted(precedence.words(known.entry)), 240)} ({known.entry.id})"
        for known in (tie.first, tie.second)
    )
    why = "They conflict, and neither is newer or more specific. Until you choose, neither is served."
    return Question(tie.subject, "conflict", f"Accept to follow: {first}", f"Reject to follow: {second}", why, 0)


def about_corrections(served: list[KnownEntry], flags: Flags) -> list[Question]:
    found = []
    for correction in possible_corrections.among(served):
        new, old = (one_line(redacted(known.entry.summary), 160) for known in (correction.new, correction.old))
        why = "Accept to take the older advice back. Reject if both hold."
        words = f'Does "{new}" replace "{old}"?'
        found.append(Question(correction.subject, "correction", words, "", why, 0, correction=correction))
    return [question for question in found if question.subject not in flags]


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


def undismissed(asked: list[Question], flags: Flags) -> list[Question]:
    return [question for question in asked if not (question.dismissal and all(map(flags.get, question.dismissal)))]


def questions(book: Ledger, project: Project, served: list[KnownEntry]) -> list[Question]:
    """Those that are neither answered nor dismissed."""
    return undismissed(unanswered(book, project, served), book.flags())


def unanswered(book: Ledger, project: Project, served: list[KnownEntry]) -> list[Question]:
    """Unsafe fixes first, then conflicts, then the best candidates. `served` is `catalog.for_project`."""
    flags = book.flags()
    found = [
        Question(k.approval_key, "unsafe fix", k.entry.summary, k.entry.fix, k.entry.id, len(k.evidence), k.lesson)
        for k in served
        if k.is_withheld
    ]
    found += map(_about_a_tie, selection.settled(served).ties)
    found += about_corrections(served, flags)
    return [question for question in (*found, *every_candidate(book, project)) if question.subject not in flags]


def candidates(book: Ledger, project: Project, reason: str | None = None) -> list[Question]:
    """Those that are not dismissed."""
    return undismissed(every_candidate(book, project, reason), book.flags())


def every_candidate(book: Ledger, project: Project, reason: str | None = None) -> list[Question]:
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


def has_advice(lesson: Lesson) -> bool:
    """Whether a candidate says what to do, rather than only what failed or what the user remarked."""
    return bool(lesson.words.fix or lesson.words.line or lesson.sessions_needed)


def _promise(lesson: Lesson) -> tuple[object, ...]:
    cost = sum(seen.cost for seen in lesson.evidence)
    return (
        lesson.is_proven,
        lesson.words.reason == TO_REMEMBER,
        has_advice(lesson),
        lesson.sessions,
        cost,
        lesson.evidence[-1].time,
    )
