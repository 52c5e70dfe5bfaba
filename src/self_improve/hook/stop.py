"""Lets the guards see the turn's end, reads a `Lesson:` line that we asked for, and has the lessons written down."""

from __future__ import annotations

from self_improve.events.event import Event, Reply
from self_improve.hosts import table
from self_improve.hosts.context_window import CROWDED
from self_improve.store.state import guarded, open_question, pending, transcribed
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import one_line, redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Kind


_PATIENCE = 2
_DECLINES = ("none", "n/a", "nothing", "no lesson", "no lasting", "no new", "not applicable", "<", "无")


def handle(event: Event, checkout: str) -> Reply | None:
    reply = None
    if not event.agent and guarded.is_set("guarded-turns") and table.named(event.host).can_send_back:
        from self_improve.hook import guard_lookup

        reply = guard_lookup.at_the_end(event, checkout)
    notice = _close_the_turn(event, checkout)
    if notice:
        reply = reply or Reply()
        reply.notice = notice
    return reply


def _close_the_turn(event: Event, checkout: str) -> str:
    """Records the turn's end, and starts a drain if it has left something to write. Returns what the user is told."""
    seen = Seen(event.session)
    open_question.end()
    said = [] if event.agent else _read_the_reply(event, seen, checkout)
    # The mark also tells the next drain that the transcript has grown.
    event.kind, event.cue, event.text = "mark", "stop", ""
    pending.append(*said, event)
    if said:
        pending.note_promising(event)
    is_promising = any(session == event.session for session, _ in pending.promising(event.project))
    # After advice, every turn is drained: only the transcript shows that the user has rewound it.
    if transcribed.has_planned(event.session) or is_promising or seen.open("unrendered") or seen.all("advised"):
        return _learn(event, seen, checkout, is_promising)
    return ""


def _read_the_reply(event: Event, seen: Seen, checkout: str) -> list[Event]:
    """Notes the main agent's reply for the guards, the session state and the judge, and returns its answers."""
    if event.text and seen.all("requested"):
        from self_improve.hook import requests

        requests.note_reply(event, checkout, seen)
    if event.text and event.pressure >= CROWDED:
        _note_the_reply(event, seen, checkout)
    if seen.open("for-the-judge"):
        from self_improve.hook import for_the_judge

        for_the_judge.note_stop(event, seen)
    return _answers(event, seen)


def _learn(event: Event, seen: Seen, checkout: str, is_promising: bool) -> str:
    """Starts a drain. The user waits for it, for a moment, if it is likely to bring a lesson that they will be told."""
    from self_improve.hook import background, user_notices
    from self_improve.hook.lookup import current_index

    seen.add("rendered")
    is_advised = bool(seen.open("advised"))
    has_a_fix = is_promising and bool(seen.open("tried")) and background.is_quick(event, checkout)
    if is_advised and not event.agent:
        seen.add("acknowledged")
    has_a_reader = event.owner_is_there and table.named(event.host).has_a_screen
    if (is_advised or has_a_fix) and has_a_reader and user_notices.is_heard(event, current_index(checkout, event)):
        background.drain(wait=_PATIENCE)
        return user_notices.news(event, current_index(checkout, event), seen)
    background.drain(wait=0)
    return ""


def _answers(reply: Event, seen: Seen) -> list[Event]:
    found = []
    if asked := seen.open("asked"):
        seen.add("stopped")
        found.append(_answer(reply, "answer", asked[-1], "lesson"))
    if evaluating := seen.open("evaluating"):
        seen.add("evaluated")
        found.append(_answer(reply, "verdict", evaluating[-1], "top fix"))
    return [answer for answer in found if answer.text]


def _answer(reply: Event, kind: Kind, about: str, label: str) -> Event:
    return reply.but(kind=kind, id=about, text=_line_in(reply.text, label))


def _note_the_reply(event: Event, seen: Seen, checkout: str) -> None:
    from self_improve.hook import session_notes
    from self_improve.hook.lookup import current_index

    if current_index(checkout, event).get("settings")["continuity"]:
        session_notes.add(event, session_notes.exchange(event, "agent"), seen)


def _line_in(message: str, label: str) -> str:
    for line in reversed(message[-3000:].strip().split("\n")[-3:]):
        bare = line.replace("**", "").strip(" _*-")
        bare = bare[1:].removesuffix("`") if bare.startswith("`") else bare
        if bare[: len(label) + 1].lower() in (f"{label}:", f"{label}："):
            lesson = one_line(redacted(bare[len(label) + 1 :], 600), 300)
            return "" if len(lesson) < 6 or lesson.lower().lstrip("([").startswith(_DECLINES) else lesson
    return ""
