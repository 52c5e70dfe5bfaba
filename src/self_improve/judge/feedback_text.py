"""Which review comments and CI logs of a session the judge reads, and how each is written."""

from __future__ import annotations

from collections.abc import Iterator

from self_improve.events.event import Event
from self_improve.judge.answers import Answer
from self_improve.learn.calls import Call

MARK = "0"
"""How the name of such an episode begins, and no other. So a citation of one shows even where it is not known."""
_WITHIN = 30  # Calls.


def acted_on(events: list[Event], calls: list[Call]) -> Iterator[Event]:
    """Each has the time of the first change after it, which may come a turn after the judge last read the session.

    Feedback goes with the call that printed it: where that was forgotten or may not be read, it is left out too.
    """
    positions = {call.event.id: at for at, call in enumerate(calls)}
    for event in events:
        if event.kind == "feedback" and event.read_by in positions:
            later = calls[positions[event.read_by] + 1 :][:_WITHIN]
            if change := next(filter(_changes_something, later), None):
                yield event.but(time=change.event.time)


def _changes_something(call: Call) -> bool:
    if call.event.outcome == "failure" or call.event.cue == "denied":
        return False
    if call.event.action != "shell":
        return call.event.action == "edit"
    if any(step.program in ("gh", "glab") for step in call.steps):  # The others only shape its output, or wait.
        return any(step.program == "git" and not step.only_looks for step in call.steps)
    return not all(step.only_looks for step in call.steps)


def is_named_by(answer: Answer) -> bool:
    return any(name.startswith(MARK) for name in (*answer.cited, *answer.same))


def origin(feedback: Event) -> str:
    """For the user: who said it, and where."""
    who = "CI" if feedback.cue == "ci" else feedback.author or "a reviewer"
    return f"{who} ({feedback.place})" if feedback.place else who


def line(feedback: Event) -> str:
    """For the judge. No text can end its own quotation."""
    label = " ".join(filter(None, (feedback.cue.upper(), feedback.author, feedback.place)))
    text = feedback.text.replace('"', "'")
    return f'{label} "{text}"'
