"""Finds the call that did a failed call's job."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from rapidfuzz import fuzz

from self_improve.learn import difference, retry
from self_improve.learn.calls import Call
from self_improve.text.failures.cause import PREPARED
from self_improve.text.failures.facts import Change
from self_improve.text.shell import roles
from self_improve.text.shell.launchers import base_name
from self_improve.text.shell.safety import is_unsafe_step
from self_improve.text.shell.step import Step

WINDOW = 25
"""How many of the same agent's later calls may hold the fix."""
_SOON = 3  # A loose resemblance counts only within this many commands.
_NEAR = 8  # And within this many calls of any kind.
_LOOKS_AT_A_SCHEMA = re.compile(
    r"(?i)information_schema|pg_catalog|pg_tables|sqlite_master|\\[dl]|\.(?:schema|tables)|\b(?:pragma|show|describe) "
)


@dataclass(frozen=True)
class Fix:
    change: Change
    call: Call
    step: Step | None = None
    """The one that did the job, unless a tool did."""
    first: tuple[Step, ...] = ()
    """The steps that prepared the way."""
    edited: bool = False
    """The work changed in between, so that may be why it passes."""
    cost: int = 1
    is_a_guess: bool = False
    """It is only what the agent did next, and may be another job."""

    def is_unsafe_after(self, failed: Step | None) -> bool:
        is_changed = self.step is not None and is_unsafe_step(self.step.outline, failed.outline if failed else "")
        return is_changed or any(is_unsafe_step(step.text) for step in self.first)


def find(failed: Call, later: list[Call]) -> Fix | None:
    failure = failed.failure
    if not failure or failure.nature == "boundary":  # What got round a refusal is not even looked for.
        return None
    if failure.cause.lacks == "tool" or failure.nature == "slip":
        return _of_a_tool(failed, later)
    if failure.cause.lacks == "path" and failure.failed_step and failure.failed_step.changes_folder:
        return _done_again(failed, later)
    found = _of_a_step(failed, later)
    if failure.cause.lacks == "path" and (not found or found.change.kind in ("word", "operands")):
        return _of_a_path(failed, later)
    if failure.cause.lacks == "script":
        return found or _next_script(failed, later)
    if failure.nature == "trap":
        is_prompt = found and found.change.kind != "nothing" and found.call in _next_that_work(failed, later)
        return (
            found
            if found and is_prompt and not found.is_unsafe_after(failed.failed_step)
            else _done_again(failed, later)
        )
    return found


def _of_a_step(failed: Call, later: list[Call]) -> Fix | None:
    old, failure = failed.failed_step, failed.failure
    if not old or not failure:
        return None
    wrong_word = failure.subject if failure.cause.lacks in ("option", "script") else ""
    between: list[Step] = []
    advanced: Step | None = None  # An attempt that got past this failure, and met another.
    resembling: Fix | None = None  # It stands unless the very job succeeds soon after.
    got_past: Fix | None = None
    edited, cost, commands = False, 1, 0
    for call, others_edited in own_calls(failed, later):
        steps = [
            step for step in call.steps if failure.cause.lacks != "name" or not _LOOKS_AT_A_SCHEMA.search(step.text)
        ]
        commands += bool(call.steps)
        if resembling and commands > _SOON + 2:
            break
        if edited and failure.nature == "work" and not roles.enabling(old):
            break  # It failed, was edited, and will pass: the usual round.
        new = exact = retry.same_job(old, steps) or (retry.same_job(advanced, steps) if advanced else None)
        if not (new or advanced or resembling) and commands <= _SOON:
            new = retry.another_way(failed, steps)
        if new and call.worked and not _may_have_failed_unseen(new, call):
            known = [step.words for step in failed.steps]
            added = [step for step in call.steps[: call.steps.index(new)] if step.words not in known]
            change, first = difference.between(failed, call, new, between + added, wrong_word)
            was_edited = edited or others_edited or any(map(roles.edits, added))
            resembling = Fix(change, call, new, tuple(first), was_edited, cost)
            if exact:
                break
        if new and call.failure:
            cost += 1
            if call.failure.key == failure.key:
                between = []  # Whatever was tried so far did not help.
            elif exact:
                advanced = new
                got_past = got_past or _prepared(failed, call, new, between, edited)
        elif not all(step.only_looks for step in call.steps) and call.worked:
            between += call.steps
        edited |= call.edits
    return resembling or got_past


def _may_have_failed_unseen(step: Step, call: Call) -> bool:
    """Its errors were thrown away, and so was its status, as in `x 2>/dev/null || echo no`."""
    return step.hides_errors and (step.is_tested or step is not call.steps[-1])


def _prepared(failed: Call, retried: Call, new: Step, between: list[Step], edited: bool) -> Fix | None:
    """After an install or a build, the job ran far enough to fail on the work itself."""
    if not failed.failure or not failed.failure.cause.lacks or not retried.failure or retried.failure.nature != "work":
        return None
    change, first = difference.between(failed, retried, new, between, "")
    return Fix(change, retried, new, tuple(first), edited, 2) if change.kind in PREPARED else None


def _done_again(failed: Call, later: list[Call]) -> Fix | None:
    """After a trap, whose way out we know: the next call that does one of its jobs on the same thing."""
    jobs = [step for step in failed.steps if not step.piped and step.program not in ("sleep", "echo")]
    for call in _next_that_work(failed, later) if failed.event.outcome == "failure" else ():
        for old, new in product(jobs, call.steps):
            names = [name for word in old.operands[:3] for name in word.split("/")[-2:] if len(name) > 1]
            is_on_the_same = not names or any(name in new.text for name in names)
            is_the_job = new.job == old.job or (old.program == "gh" and new.job == "gh api")
            if is_the_job and is_on_the_same and not is_unsafe_step(new.outline, old.outline):
                return Fix(Change("operands"), call, new)
    return None


def _next_script(failed: Call, later: list[Call]) -> Fix | None:
    old = failed.failed_step
    for call in _next_that_work(failed, later):
        for new in call.steps:
            if old and new.program == old.program and new.verb not in ("", old.verb) and not new.only_looks:
                return Fix(Change("verb", old.verb, new.verb), call, new, is_a_guess=True)
    return None


def _of_a_tool(failed: Call, later: list[Call]) -> Fix | None:
    event, failure = failed.event, failed.failure
    name = failure.subject if failure and failure.cause.lacks else ""
    for call in _next_that_work(failed, later):
        if call.event.tool != event.tool:
            by_hand = next((step for step in call.steps if name and name.rpartition(":")[2] == step.verb), None)
            if by_hand:
                return Fix(Change("program", name, by_hand.typed_job), call)
        elif not name:
            before, after = ({*one.argument_names.split(", ")} for one in (event, call.event))
            gone, come = (", ".join(sorted(names)) for names in (before - after, after - before))
            return Fix(Change("options" if gone or come else "nothing", gone, come), call)
        elif call.event.subject != name:
            is_near = fuzz.partial_ratio(name, call.event.subject) >= 85
            return Fix(Change("verb" if is_near else "operands", name, call.event.subject), call)
    return None


def _of_a_path(failed: Call, later: list[Call]) -> Fix | None:
    """The file that was read instead: its namesake elsewhere, or one beside it with nearly its name."""
    wrong = failed.missing_path
    folder, name = os.path.dirname(wrong), base_name(wrong)
    for call in _next_that_work(failed, later):
        path = call.path_of(call.event.subject) if call.event.action == "read" and call.event.subject else ""
        is_beside = os.path.dirname(path) == folder and fuzz.ratio(name, base_name(path)) >= 55
        if path and path != wrong and (base_name(path) == name or is_beside):
            is_same_stem = os.path.splitext(base_name(path))[0] == os.path.splitext(name)[0]
            return Fix(Change("operands", come=path), call, is_a_guess=not is_same_stem)
    return None


def _next_that_work(failed: Call, later: list[Call]) -> Iterator[Call]:
    return (call for call, _ in islice(own_calls(failed, later), _NEAR) if call.worked)


def own_calls(failed: Call, later: list[Call]) -> Iterator[tuple[Call, bool]]:
    """The same agent's, each with whether another agent has edited a file by then."""
    others_edited, left = False, WINDOW
    for call in later:
        if call.event.agent != failed.event.agent:
            others_edited |= call.event.action == "edit"
        elif left and call.started >= failed.event.time:  # One that ran beside the failure is no answer to it.
            left -= 1
            yield call, others_edited
