"""A hook or a permission rule said no. That is a boundary, so the way round it is never recorded."""

from __future__ import annotations

from self_improve.events.excerpt import code
from self_improve.events.signature import refusal_reason
from self_improve.learn.case import Case, Finding

FAMILIES = ("refusal",)


def judge(case: Case) -> Finding:
    event = case.call.event
    command = " && ".join(step.outline for step in case.call.steps if not step.piped) or event.text
    what = code(command, 70) if event.action == "shell" else f"the {code(event.tool)} tool"
    if event.action != "shell" and not event.text.startswith("("):
        what += f" on {code(case.call.folder(event.text.rpartition(' (')[0]), 60)}"
    if case.failure.subject.startswith("rule "):
        return Finding(f"Not allowed here: a permission rule refused {what}.")
    reason = refusal_reason(case.failure.line)
    if any(sign in reason.lower() for sign in ("no such file", "command not found", "traceback (")):
        return Finding(f"A broken hook stops calls here with {code(reason, 120)}.")
    return Finding(f"Not allowed here: {what} was refused with {code(reason, 120)}.")
