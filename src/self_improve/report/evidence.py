"""The real calls and words behind a lesson, and why it has an entry or has none."""

from __future__ import annotations

from dataclasses import dataclass

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.learn import reasons
from self_improve.store.ledger.flags import About, Flags
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence, Lesson
from self_improve.text.excerpt import one_line, uncoded
from self_improve.text.language.plurals import count

_WIDTH = 300


@dataclass(frozen=True)
class Sample:
    day: str
    session: str
    id: str
    """The host's, of the call or the prompt."""
    failed: str = ""
    error: str = ""
    worked: str = ""
    said: str = ""
    said_by: str = "you"
    """Or a reviewer or CI, with the place."""

    def lines(self) -> list[str]:
        parts = {
            "failed": self.failed,
            "with": self.error,
            "then worked": self.worked,
            f"{self.said_by} said": self.said,
        }
        told = [f"{name}: {text}" for name, text in parts.items() if text] or ["logged"]
        return [f"{self.day if not number else '':10}  {line}" for number, line in enumerate(told)]


def latest(book: Ledger, evidence: list[Evidence], limit: int) -> list[Sample]:
    """With one that shows the fix, if any does."""
    chosen = evidence[-limit:]
    if not any(item.fix_event for item in chosen) and (fixed := [item for item in evidence if item.fix_event]):
        chosen = [fixed[-1], *chosen[1:]]
    return [_of(book, seen) for seen in chosen]


def _of(book: Ledger, seen: Evidence) -> Sample:
    """An archived session has only what the evidence quotes."""
    event, where = book.lookup.event(seen.session, seen.event), (clock.day(seen.time), *seen.episode)
    if seen.found_by == "log":
        return Sample(*where)
    if seen.kind == "feedback":
        return Sample(*where, said=seen.error, said_by=seen.context)
    if seen.kind != "error":
        return Sample(*where, said=text_of(event) if event else _as_the_rules_kept_it(book, seen))
    fix = book.lookup.event(seen.session, seen.fix_event) if seen.fix_event else None
    # Of a long command line, the evidence has the step that failed.
    failed = text_of(event) if event and len(event.text) <= _WIDTH else uncoded(seen.context)
    return Sample(*where, failed, uncoded(seen.error), text_of(fix) if fix else "")


def _as_the_rules_kept_it(book: Ledger, said: Evidence) -> str:
    own = (seen for seen in book.sightings.of_session(said.session) if seen.event == said.event)
    return next((seen.summary for seen in own if seen.source == "user"), "")


def text_of(event: Event) -> str:
    is_a_tool = event.kind == "call" and event.action != "shell"
    return one_line(f"{event.tool} {event.text}" if is_a_tool else event.text, _WIDTH)


def why_a_candidate(lesson: Lesson, flags: Flags) -> str:
    if flags.get(About.CANDIDATE.of(lesson.key)) is False:
        return "You rejected it."
    if lesson.is_proven:
        return f"{reasons.plain(lesson.words.reason)} It has no entry yet."
    more = lesson.sessions_needed - lesson.sessions
    enough = f" It becomes a lesson by itself if it comes up in {count(more, 'more session')}." if more > 0 else ""
    return reasons.plain(lesson.words.reason) + enough
