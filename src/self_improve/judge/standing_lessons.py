"""The lessons that stand already, under the names by which the judge knows them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from self_improve.judge.consent import Recipient
from self_improve.judge.timeline import name_of
from self_improve.recall import brief, catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Evidence, Lesson
from self_improve.store.ledger.sighting import JUDGED
from self_improve.text.excerpt import one_line, redacted

_BYTES = 20_000
_WAITING = 15


def episode_of(seen: Evidence) -> str:
    return name_of(*seen.episode)


def may_be_told(known: KnownEntry, recipient: Recipient, project: str) -> bool:
    """A lesson that was learned from a session quotes it. One that somebody wrote down belongs to no turn."""
    if not known.lesson:
        return True
    quoted = [item for item in known.lesson.evidence if known.lesson.quotes(item)]
    return recipient.may_know(known.lesson.words, project) or any(recipient.may_know(item, project) for item in quoted)


class Standing:
    """As they were when it was first asked."""

    def __init__(self, book: Ledger) -> None:
        self._book = book
        self._entries: dict[str, list[KnownEntry]] = {}

    @cached_property
    def _by_episode(self) -> dict[str, list[Lesson]]:
        found: dict[str, list[Lesson]] = {}
        for lesson in self._book.lessons.all():
            for seen in lesson.evidence if lesson.is_learned and lesson.words.kind != "feature" else ():
                if seen.kind != "feedback":  # So no answer can name a lesson that still waits for the user's yes.
                    found.setdefault(episode_of(seen), []).append(lesson)
        return found

    def with_episode(self, name: str) -> list[Lesson]:
        """Candidates too."""
        return self._by_episode.get(name, [])

    def sessions_before(self, name: str, time: float) -> set[str]:
        """Those that had the failure of that episode."""
        lessons = (lesson for lesson in self.with_episode(name) if lesson.words.kind == "error")
        return {seen.session for lesson in lessons for seen in lesson.evidence if seen.time < time}

    def entries(self, project: Project) -> list[KnownEntry]:
        if project.root not in self._entries:
            self._entries[project.root] = catalog.load(workspace.for_reading(project), book=self._book).known
        return self._entries[project.root]

    def entry_of(self, lesson: Lesson) -> KnownEntry | None:
        own = self.entries(Project(lesson.words.project)) if lesson.entry_id else ()
        return next(
            (known for known in own if (str(known.entry.file), known.entry.id) == (lesson.file, lesson.entry_id)), None
        )

    def named(self, name: str, project: Project) -> tuple[list[Lesson], KnownEntry | None]:
        """By one of its episodes, or by its entry's id."""
        if lessons := self.with_episode(name)[:1]:
            return lessons, self.entry_of(lessons[0])
        known = next(
            (known for known in self.entries(project) if known.entry.id == name and known.applies_in(project)), None
        )
        return [known.record] if known and known.record and known.record.is_learned else [], known

    def is_locked(self, known: KnownEntry) -> bool:
        """Somebody wrote, edited, muted or approved its words."""
        if known.is_muted or not (known.lesson and known.as_learned) or known.lesson.author is Author.USER:
            return True
        in_force = self._book.journal.in_force("rule", "guard", "skill")
        is_approved = any(change.by == "user" and change.proposal.is_about(known.entry) for change in in_force)
        return is_approved or any(map(known.flags.get, (About.CANDIDATE.of(known.lesson.key), known.approval_key)))

    def lines(self, project: Project, until: float, recipient: Recipient) -> Iterator[str]:
        """The best first. `until` is the time of the last episode that the judge is shown."""
        live, left = catalog.servable(self.entries(project), project), _BYTES
        live += [
            known for known in self.entries(project) if known.is_muted and known.applies_in(project)
        ]  # Or it would add them.
        for known in sorted(live, key=brief.worth, reverse=True):
            if not may_be_told(known, recipient, project.root):
                continue
            own = (name for name in map(episode_of, known.evidence) if len(self.with_episode(name)) == 1)
            is_checked = known.is_judged or self.is_locked(known)
            marks = ["(the user's)"] if known.is_users_word else []
            marks += [] if is_checked else ["(unchecked)"]
            marks += ["(newer)"] if known.evidence and known.evidence[-1].time > until else []
            words = one_line(redacted(f"{known.entry.summary} {known.entry.fix}", 600), 240)
            if known.is_users_word and (check := known.entry.get("check")):
                words += f" Check: {one_line(redacted(check), 400)}"
            left -= len(words.encode(errors="replace"))
            if left < 0:
                return
            yield " ".join([f"{next(own, known.entry.id)}:", *marks, words])
        yield from self._waiting(project, recipient)

    def _waiting(self, project: Project, recipient: Recipient) -> list[str]:
        """The judge's latest lessons that wait for a second session, so that it can join one to them."""
        own = [lesson for lesson in self._book.lessons.candidates(JUDGED) if lesson.applies_in(project.origin)]
        own = [lesson for lesson in own if not lesson.is_proven and recipient.may_know(lesson.words, project.root)]
        latest = sorted(own, key=lambda lesson: lesson.evidence[-1].time)[-_WAITING:]
        return [
            f"{episode_of(lesson.evidence[0])}: (waiting) {one_line(redacted(lesson.words.line, 600), 160)}"
            for lesson in latest
        ]
