"""A hook or a permission rule said no. That is a boundary, so the way round it is never recorded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from self_improve.learn.calls import Call
from self_improve.learn.case import Case, Finding
from self_improve.text.excerpt import code
from self_improve.text.failures.signature import refusal_reason

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("refusal", "approval")


def judge(case: Case) -> Finding:
    event = case.call.event
    command = " && ".join(step.outline for step in case.call.steps if not step.piped) or event.text
    command = event.text if case.failure.line.startswith("cd to ") else command
    what = case.quoted(command, 70) if event.action == "shell" else f"the {code(event.tool)} tool"
    if event.action != "shell" and not event.text.startswith("("):
        what += f" on {code(case.call.folder(case.call.event.subject), 60)}"
    if case.failure.family == "approval":
        return Finding(f"Not allowed here when nobody is there to approve it: {what}.", key=_first_attempt(case))
    if case.failure.subject.startswith("rule "):
        return Finding(f"Not allowed here: a permission rule refused {what}.", key=_first_attempt(case))
    reason = refusal_reason(case.failure.line)
    if any(sign in reason.lower() for sign in ("no such file", "command not found", "traceback (")):
        return Finding(f"A broken hook stops calls here with {case.quoted(reason, 160)}.")
    return Finding(f"Not allowed here: {what} was refused with {case.quoted(reason, 160)}.")


def _first_attempt(case: Case) -> str:
    """An agent that is refused often tries the same thing in other words. That run of attempts is one lesson."""
    first = case.call
    for call in reversed(case.earlier):
        if call.event.agent != first.event.agent:
            continue
        if not call.failure or call.failure.family != case.failure.family or not _is_rewording(call, first):
            break
        first = call
    return first.failure.key if first.failure else ""


def _is_rewording(one: Call, other: Call) -> bool:
    mine, theirs = ({word for step in call.steps if not step.piped for word in step.words} for call in (one, other))
    return bool(mine & theirs - {"git", "gh"})
