"""Has the judge read what its own Checks would have stopped, before any of them is proposed as a guard.

A Check whose stops break the advice stands. Any other is replaced by a narrower one that spares the wrong stops, and
that is reviewed in turn. With no such Check, the entry loses its own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from self_improve.events.digest import digest
from self_improve.judge import checks
from self_improve.judge.answers import Refusal, Review
from self_improve.judge.consent import Recipient
from self_improve.judge.standing_lessons import Standing, may_be_told
from self_improve.judge.timeline import Timeline, name_of
from self_improve.learn import dry_run
from self_improve.learn.dry_run import Stop
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.guards import as_written
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.flags import About, Flags, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.requests import Reword
from self_improve.text.checks import from_advice
from self_improve.text.excerpt import one_line, redacted

NARROWINGS = 2
"""How often one lesson's Check may be narrowed."""
_SHOWN = 10
"""Stops of one Check."""
_RIGHT_FOR_ONE_WRONG = 9


def subject_of(known: KnownEntry) -> Subject | None:
    """The flag of an entry's Check, if the judge wrote that. It is a no while a review is due, and a yes after one."""
    lesson, check = known.lesson, as_written(known).check
    if not check or not lesson or not lesson.is_cited or known.entry.kind == "error":
        return None
    if lesson.is_from_feedback:
        return None  # The user has said yes to this very Check.
    if check != " ".join(lesson.words.check.split()) or check == from_advice.compiled(lesson.words.summary):
        return None  # The user has edited it, or the rules give the same.
    return About.CHECK_REVIEW.of(lesson.id, _name(known))


def was_too_wide(lesson: Lesson, check: str, flags: Flags) -> bool:
    return About.WIDE_CHECK.of(lesson.id, digest(check)) in flags


def _name(known: KnownEntry) -> str:
    """The same in any home, and another for each wording of the Check."""
    guard = as_written(known)
    return name_of("check", f"{guard.check} {guard.paths}")


def due(book: Ledger, standing: Standing, project: Project) -> list[KnownEntry]:
    flags = book.flags()
    live = [known for known in standing.entries(project) if known.is_live and known.applies_in(project)]
    waiting = [known for known in live if (subject := subject_of(known)) and flags.get(subject) is False]
    return [known for known in waiting if not standing.is_locked(known)]


def questions(book: Ledger, standing: Standing, project: Project, recipient: Recipient) -> list[str]:
    """The text about each Check that is due, and has stops that the recipient may read."""
    entries = [known for known in due(book, standing, project) if may_be_told(known, recipient, project.root)]
    runs, found = dry_run.of(book, list(map(as_written, entries)), project.root), []
    timeline_of = cache(partial(Timeline.for_a_recipient, book, recipient))
    for known, run in zip(entries, runs, strict=True):
        found.append(question(_name(known), known.entry.summary, as_written(known).check, run.stops, timeline_of))
    return list(filter(None, found))


def question(name: str, advice: str, check: str, stops: list[Stop], timeline_of: Callable[[str], Timeline]) -> str:
    """The text about one Check. Empty if the timelines have none of its stops."""
    passages = ("\n".join(timeline_of(stop.session).around_a_stop(stop)) for stop in _varied(stops))
    shown = list(islice(filter(None, passages), _SHOWN))
    head = [f"## {name}", f"advice: {one_line(redacted(advice), 400)}", f"check: {check}"]
    return "\n".join([*head, *shown]) if shown else ""


def _varied(stops: list[Stop]) -> list[Stop]:
    """The latest stop of each session comes before the second of any, and so on."""
    by_session: dict[str, list[Stop]] = {}
    for stop in stops:
        by_session.setdefault(stop.session, []).append(stop)
    ranked = [(rank, stop) for own in by_session.values() for rank, stop in enumerate(own)]
    return [stop for _, stop in sorted(ranked, key=lambda pair: pair[0])]


def _named(stops: list[Stop], names: list[str]) -> list[Stop]:
    wanted = {name.strip(" []") for name in names}
    return [stop for stop in stops if name_of(stop.session, stop.call_id) in wanted]


def sorted_out(stops: list[Stop], review: Review) -> tuple[list[Stop], list[Stop]]:
    """The stops that a review calls right, and those that it calls wrong. Raises `Refusal` if it names none."""
    right, wrong = _named(stops, review.right), _named(stops, review.wrong)
    if not (right or wrong):
        raise Refusal("it names none of the stops")
    return right, wrong


def stands(right: list[Stop], wrong: list[Stop], review: Review) -> bool:
    return not wrong or (len(right) >= _RIGHT_FOR_ONE_WRONG * len(wrong) and not review.check)


class Reviewer:
    """Carries out the reviews of one reply."""

    def __init__(self, book: Ledger, standing: Standing, project: Project) -> None:
        self._book, self._standing, self._project = book, standing, project

    def apply(self, review: Review) -> tuple[str, str] | None:
        """The entry's id and what became of its Check. None if no such Check is due, as when a reply is given again.

        Raises `Refusal` for a review that names none of the Check's stops.
        """
        known = next((one for one in due(self._book, self._standing, self._project) if _name(one) == review.name), None)
        subject = known and subject_of(known)
        if not (known and known.lesson and subject):
            return None
        (run,) = dry_run.of(self._book, [as_written(known)], self._project.root)
        right, wrong = sorted_out(run.stops, review)
        if stands(right, wrong, review):
            self._book.set_flag(subject, True)
            return known.entry.id, "stands"
        try:
            check, outcome = self._narrower(known, known.lesson, review.check, right, wrong), "is narrowed"
        except Refusal as refusal:
            check, outcome = "", f"is dropped: {refusal}"
        self._book.set_flag(About.WIDE_CHECK.of(known.lesson.id, digest(known.lesson.words.check)), True)
        self._book.set_flag(subject, True)
        words = self._book.lessons.get(known.lesson.id).words
        self._book.lessons.apply(Reword(known.lesson.id, replace(words, check=check), known.lesson.author))
        return known.entry.id, outcome

    def _narrower(self, known: KnownEntry, lesson: Lesson, given: str, right: list[Stop], wrong: list[Stop]) -> str:
        """The Check that was given. Raises `Refusal` unless it can take the old one's place."""
        check, flags = one_line(redacted(given), 1000), self._book.flags()
        if not check:
            raise Refusal("it stops calls that do not break the advice")
        earlier = [name for name in About.WIDE_CHECK.accepted_in(flags) if name.startswith(f"{lesson.id}:")]
        if len(earlier) >= NARROWINGS or was_too_wide(lesson, check, flags) or check == lesson.words.check:
            raise Refusal("narrowing it has not helped")
        sessions = {stop.session for stop in (*right, *wrong)}
        checks.of_a_check(check, [lesson.words.check, *self._calls_in(sessions)], [])
        (run,) = dry_run.of(self._book, [replace(as_written(known), check=check)], self._project.root)
        if not {stop.call_id for stop in wrong}.isdisjoint(stop.call_id for stop in run.stops):
            raise Refusal("the narrower Check still stops a call that does not break the advice")
        if right and not run.stops and not run.is_partial:
            raise Refusal("the narrower Check stops none of the calls that break the advice")
        return check

    def _calls_in(self, sessions: set[str]) -> list[str]:
        events = (event for session in sessions for event in ledger.decoded(self._book.records(session)))
        return [event.text for event in events if event.kind == "call"]
