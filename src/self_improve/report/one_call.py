"""What became of one call or prompt: the lesson that it went into, or why there is none."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.learn import reasons
from self_improve.recall import review_questions
from self_improve.report import evidence
from self_improve.store.ledger.flags import About, Flags
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson

_SHORTEST_ID = 6
_LOOKED_AT = 200


@dataclass(frozen=True)
class Explanation:
    day: str
    session: str
    id: str
    text: str
    entry: str | None
    candidate: str | None
    """Its id in `review`."""
    why: str


def explanations(book: Ledger, asked: list[str], project: str) -> list[Explanation]:
    """`asked` is a part of an id, or some words. Failures and statements come first, and the latest of those."""
    events = book.lookup.named(asked[0]) if len(asked) == 1 and len(asked[0]) >= _SHORTEST_ID else []
    events = [event for event in events if event.kind == "call" or not asked[0].isalpha()] or book.lookup.holding(
        asked, project
    )
    events = sorted(events, key=partial(_interest, book, " ".join(asked).lower()), reverse=True)[:_LOOKED_AT]
    lessons: dict[tuple[str, str], Lesson] = {}
    for lesson in sorted(book.lessons.all(), key=lambda lesson: bool(lesson.entry_id)):
        lessons |= {(seen.session, name): lesson for seen in lesson.evidence for name in (seen.event, seen.fix_event)}
    flags, found = book.flags(), dict[tuple[str, str], Explanation]()
    kept = {(event.session, event.time) for event in events if (event.session, event.id) in lessons}
    for event in events:
        own = lessons.get((event.session, event.id))
        if own or event.kind == "call" or (event.session, event.time) not in kept:  # One prompt is several events.
            explanation = _explanation(book, event, own, flags)
            found.setdefault((explanation.text, explanation.why), explanation)
    return list(found.values())


def _interest(book: Ledger, phrase: str, event: Event) -> tuple[bool, ...]:
    has_failed = event.outcome == "failure" or bool(event.output and book.lookup.reason(event))
    return phrase in f"{event.text} {event.output}".lower(), has_failed or event.kind == "prompt"


def _explanation(book: Ledger, event: Event, lesson: Lesson | None, flags: Flags) -> Explanation:
    about = clock.day(event.time), event.session, event.prompt_id or event.id, evidence.text_of(event)
    if lesson and lesson.entry_id:
        is_the_fix = any(seen.fix_event == event.id for seen in lesson.evidence)
        return Explanation(
            *about, lesson.entry_id, None, "This was its fix." if is_the_fix else reasons.plain(lesson.words.reason)
        )
    if lesson:
        subject = About.CANDIDATE.of(lesson.key)
        name = None if subject in flags else review_questions.id_of(subject)
        return Explanation(*about, None, name, evidence.why_a_candidate(lesson, flags))
    if event.kind != "call":
        return Explanation(
            *about, None, None, "The rules found no lasting advice in the words. `log` keeps it if there is."
        )
    if reason := book.lookup.reason(event):
        return Explanation(*about, None, None, reasons.plain(reason))
    why = "It was stopped, or went on in the background." if event.outcome == "unknown" else "It did not fail."
    return Explanation(*about, None, None, why)
