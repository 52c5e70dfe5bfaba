"""Finds the call that did a failed call's job."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from self_improve.learn import difference, retry
from self_improve.learn.calls import Call
from self_improve.learn.difference import FixKind
from self_improve.text.shell import roles
from self_improve.text.shell.parser import Step

WINDOW = 25
"""How many of the same agent's later calls may hold the fix."""
_SOON = 3  # A loose resemblance counts only within this many commands.

HOW_IT_IS_RUN: tuple[FixKind, ...] = ("program", "through", "bare", "variable")
PREPARED: tuple[FixKind, ...] = ("install", "build", "setup")
ARGUMENTS: tuple[FixKind, ...] = ("quoting", "verb", "options", "operands")


@dataclass(frozen=True)
class Fix:
    kind: FixKind
    """What changed."""
    words: str
    """Empty if the difference cannot be put in a line."""
    key: str
    """Failures that one fix ends are one lesson, however differently they read."""
    first: Step | None
    """The step that prepared the way."""
    call: Call
    step: Step
    edited: bool
    """The work changed in between, so that may be why it passes."""
    cost: int


def find(failed: Call, later: list[Call], accepts: Callable[[Step], bool] = lambda step: True) -> Fix | None:
    old, failure = failed.culprit, failed.failure
    if not old or not failure:
        return None
    wrong_word = failure.subject if failure.family in ("usage", "missing-script", "database") else ""
    between: list[Step] = []
    advanced: Step | None = None  # An attempt that got past this failure, and met another.
    resembling: Fix | None = None  # It stands unless the very job succeeds soon after.
    edited, cost, commands = False, 1, 0
    for call, others_edited in _own_calls(failed, later):
        steps = [step for step in call.steps if accepts(step)]
        commands += bool(call.steps)
        if resembling and commands > _SOON + 2:
            break
        if edited and failure.family == "work" and not roles.enabling(old):
            break  # It failed, was edited, and will pass: the usual round.
        new = exact = retry.same_job(old, steps) or (retry.same_job(advanced, steps) if advanced else None)
        if not (new or advanced or resembling) and commands <= _SOON:
            new = retry.another_way(failed, steps)
        if new and call.worked:
            known = [step.words for step in failed.steps]
            added = [step for step in call.steps[: call.steps.index(new)] if step.words not in known]
            found = difference.between(failed, call, new, between + added, wrong_word)
            resembling = Fix(*found, call, new, edited or others_edited or any(map(roles.edits, added)), cost)
            if exact:
                break
        if new and call.failure:
            cost += 1
            if call.failure.key == failure.key:
                between = []  # Whatever was tried so far did not help.
            elif exact:
                advanced = new
        elif not all(step.only_looks for step in call.steps) and call.worked:
            between += call.steps
        edited |= call.edits
    return resembling


def _own_calls(failed: Call, later: list[Call]) -> Iterator[tuple[Call, bool]]:
    """The same agent's, each with whether another agent has edited a file by then."""
    others_edited, left = False, WINDOW
    for call in later:
        if call.event.agent != failed.event.agent:
            others_edited |= call.event.action == "edit"
        elif left and call.started >= failed.event.time:  # One that ran beside the failure is no answer to it.
            left -= 1
            yield call, others_edited
