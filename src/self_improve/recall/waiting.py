"""What waits for the user's word: candidates, fixes that are unsafe, and conflicts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from self_improve.events.digest import digest
from self_improve.recall import precedence, serving
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.verdicts import About, Subject
from self_improve.text.excerpt import one_line, redacted


@dataclass(frozen=True)
class Question:
    subject: Subject
    """What the verdict is filed under."""
    kind: Literal["unsafe fix", "conflict", "candidate", "follow-up"]
    summary: str
    fix: str
    context: str
    count: int

    @property
    def id(self) -> str:
        return digest(self.subject)[:8]


def _about_a_tie(tie: precedence.Tie) -> Question:
    first, second = (
        f"{one_line(redacted(precedence.words(it)), 240)} ({it.entry.id})" for it in (tie.first, tie.second)
    )
    why = "They conflict, and neither is newer or more specific. Until you choose, neither is served."
    return Question(tie.subject, "conflict", f"Accept to follow: {first}", f"Reject to follow: {second}", why, 0)


def questions(project: Project, served: list[KnownEntry]) -> list[Question]:
    """Unsafe fixes first, then conflicts, then the candidates seen most. `served` is `catalog.for_project`."""
    with ledger.reading() as book:
        verdicts, lessons = book.verdicts(), book.lessons().values()
    found = [
        Question(k.approval_key, "unsafe fix", k.entry.summary, k.entry.fix, k.entry.id, len(k.sightings))
        for k in served
        if k.is_withheld
    ]
    found += map(_about_a_tie, serving.settled(served).ties)
    own = [it for it in lessons if not it.entry_id and it.applies_in(project.root)]
    for it in sorted(own, key=lambda it: (len(it.sightings), it.sightings[-1].time), reverse=True):
        subject, best = About.CANDIDATE.of(it.key), it.best
        found.append(Question(subject, "candidate", best.summary, best.fix, best.context, len(it.sightings)))
    return [question for question in found if question.subject not in verdicts]
