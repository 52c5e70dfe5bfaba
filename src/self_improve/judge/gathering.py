"""Lets small sessions wait for each other, since each request carries the instructions and the standing lessons."""

from __future__ import annotations

from collections.abc import Iterable

from self_improve.events import clock
from self_improve.judge.backlog import Backlog
from self_improve.judge.consent import Consent
from self_improve.judge.timeline import Timeline
from self_improve.store.disk import config, places
from self_improve.store.ledger.judge_progress import Unread
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.language import statement

ENOUGH = 36_000
"""Bytes of sessions that are worth a request."""
LONGEST_WAIT = 3 * clock.DAY


def is_on() -> bool:
    """Whoever has set `judge_idle_seconds` wants each session read by then."""
    return config.load(places.home())[0]["judge_idle_seconds"].origin == "default"


def hold_back_the_small(book: Ledger, waiting: Backlog) -> None:
    """Takes the sessions off the backlog that are not worth a request yet. They stay unread."""
    consent = Consent(book)
    for batch in waiting.batches():
        recipient = consent.for_login(batch.login)
        timelines = (Timeline.for_a_recipient(book, recipient, unread.session) for unread in batch.sessions)
        if not is_worth_a_request(zip(batch.sessions, timelines, strict=True)):
            waiting.drop(batch.sessions)


def is_worth_a_request(sessions: Iterable[tuple[Unread, Timeline]]) -> bool:
    """Also true if they hold nothing to read: they are then noted as read, and no request is made."""
    size = 0
    for unread, timeline in sessions:
        passages = timeline.passages(unread.since)
        size += sum(passage.size for passage in passages)
        has_waited = bool(passages) and passages[0].time < clock.now() - LONGEST_WAIT
        if size >= ENOUGH or has_waited or unread.tries or _may_hold_advice(timeline, unread.since):
            return True
    return size == 0


def _may_hold_advice(timeline: Timeline, since: float) -> bool:
    """The rules have kept a doubtful sentence, and nobody should have to say that again while it waits."""
    said = (event for event in timeline.events if event.kind == "prompt" and event.time > since)
    return any(event.cue not in statement.SURE and statement.may_be_advice(event.text) for event in said)
