"""What waits for the user in `review`, in the order of what it is worth, and how an id finds one of those items."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.commands.here import Here
from self_improve.continuity import follow_ups
from self_improve.recall import catalog, review_questions
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.review_questions import Question
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.sighting import TO_REMEMBER
from self_improve.store.problem import Problem

_SHORTEST_PART = 4  # A shorter one may be an item's number on the screen.
_HELD_BACK, _URGENT, _ADVICE, _REMARK, _BARE_FAILURE, _OLD_DECISION = range(6)


@dataclass(frozen=True)
class Proposed:
    proposal: Proposal
    known: KnownEntry | None = None
    """The entry that it is about."""

    @property
    def id(self) -> str:
        return self.proposal.id


Item = Proposed | Question


def waiting(here: Here, with_dismissed: bool = False) -> list[Item]:
    """The best first."""
    with ledger.reading() as book:
        found = catalog.load(here.for_reading, book=book)
        lessons = catalog.servable(found.known, here.project)
        questions = [
            *review_questions.unanswered(book, here.project, lessons),
            *follow_ups.questions(book, here.project.origin),
            *review_questions.about_losses(book, here.project, found),
        ]
        if not with_dismissed:
            questions = review_questions.undismissed(questions, book.flags())
        items: list[Item] = [*questions]
        for proposal in book.journal.waiting(here.project.root):
            known = next((known for known in lessons if proposal.is_about(known.entry)), None)
            items.append(Proposed(proposal, known))
    return sorted(items, key=_rank)


def _rank(item: Item) -> tuple[int, int]:
    """The lowest is the best. Of the same rank, a candidate is before a rule, whose lesson the agent gets already."""
    if isinstance(item, Proposed):
        proposal = item.proposal
        if proposal.finding and not proposal.finding.count:
            return _ADVICE, -1
        is_about_a_fault = proposal.kind in ("guard", "removal") or proposal.finding
        return _URGENT if is_about_a_fault else _ADVICE, -max(proposal.weight, len(proposal.evidence))
    if item.kind == "candidate" and item.lesson:
        return _rank_of_a_candidate(item.lesson), -item.lesson.sessions
    return _OLD_DECISION if item.kind == "follow-up" else _HELD_BACK, -item.count


def _rank_of_a_candidate(lesson: Lesson) -> int:
    if lesson.is_proven:
        return _HELD_BACK
    if lesson.words.reason == TO_REMEMBER or lesson.is_from_feedback:
        return _URGENT
    if review_questions.has_advice(lesson):
        return _ADVICE
    return _BARE_FAILURE if lesson.words.kind == "error" else _REMARK


def can_be_reworded(item: Item) -> bool:
    if isinstance(item, Proposed):
        return item.known is not None and item.proposal.kind in ("rule", "guard")
    return item.kind in ("candidate", "unsafe fix")


def matching(here: Here, name: str) -> list[Item]:
    """Those with this id, or this part of one. A dismissed item, a rejected candidate and any proposal count too."""
    name = name.lower()
    if len(name) < _SHORTEST_PART or name.strip("0123456789abcdef"):
        return []
    items = waiting(here, with_dismissed=True)
    if found := [item for item in items if item.id == name]:
        return found[:1]
    with ledger.reading() as book:
        if proposal := book.journal.proposal(name):
            return [Proposed(proposal)]
        items += review_questions.every_candidate(book, here.project)
    return list({item.id: item for item in items if name in item.id}.values())


def named(here: Here, name: str) -> Item:
    found = matching(here, name)
    if len(found) > 1:
        raise Problem(f"{name} is a part of {', '.join(item.id for item in found[:8])}. Give more of one.")
    if not found:
        fault = f"Nothing with the id {name} waits here" if name else "Give the id of something that waits"
        raise Problem(f"{fault}. `self-improve-hook review` lists what does.")
    return found[0]
