"""Finds the mechanical mistakes in a failure, and the later call that proves each one's fix."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from self_improve.learn import fixes
from self_improve.learn.calls import Call
from self_improve.learn.episode import Episode
from self_improve.text.failures.signature import is_work
from self_improve.text.redaction.redact import MASK
from self_improve.text.repairs import paths
from self_improve.text.repairs.kind import Failed
from self_improve.text.repairs.kinds import table
from self_improve.text.repairs.repair import Repair
from self_improve.text.shell import roles
from self_improve.text.shell.safety import is_unsafe_step
from self_improve.text.shell.step import Step

_WITHIN = 10
"""How many of the same agent's later calls may hold the proof."""


def of(episode: Episode) -> list[Repair]:
    """A mistake with no fix is listed too: it shows that the repair for it is still needed."""
    call, step = episode.call, episode.call.failed_step
    if episode.cause.nature == "boundary" or episode.cause is not episode.failure.cause or (step and step.host):
        return []
    if call.event.action == "shell" and (not step or step.is_wrapped or step.is_tested):
        return []
    found = (_learned(kind, episode) for kind in table.LEARNED)
    return [repair for repair in found if repair and MASK not in repr(vars(repair))]


def _learned(kind: str, episode: Episode) -> Repair | None:
    learn, call, step = table.named(kind).learn, episode.call, episode.call.failed_step
    assert learn
    failed = Failed(episode.failure, step, call.folder(step.works_in) if step else "", call.missing_path)
    mistake, proved_at = learn(failed), call.event.time
    for later in _later_calls(episode, failed) if mistake and mistake.right is None else ():
        mistake, proved_at = learn(failed), later.event.time
        if mistake and mistake.right is not None:
            break
    if mistake:
        mistake.failed_at, mistake.proved_at = call.event.time, proved_at
    return mistake


def _later_calls(episode: Episode, failed: Failed) -> Iterator[Call]:
    """Yields each call once `failed` has what it shows."""
    is_as_it_was = True
    for call, others_edited in islice(fixes.own_calls(episode.call, episode.later), _WITHIN):
        is_as_it_was = is_as_it_was and not others_edited and call.event.action != "edit"
        if call.event.action == "read" and call.worked and call.event.subject:
            failed.read.append(call.path_of(call.event.subject))
        for step in call.steps:
            failed.read += [call.path_of(path, step) for path in paths.shown_by(step) if call.worked and not step.host]
            if is_as_it_was and _has_run(call) and _is_a_fair_retry(step, episode.call):
                failed.worked.append(step)
            is_as_it_was = is_as_it_was and not roles.edits(step) and roles.enabling(step) in (None, "fixer")
        yield call


def _has_run(call: Call) -> bool:
    """Tests that fail have run too."""
    if call.failure:
        return call.failure.nature == "work"
    return call.worked or (call.event.outcome == "success" and is_work(call.event.output))


def _is_a_fair_retry(step: Step, failed: Call) -> bool:
    old = failed.failed_step
    if not old or not step.would_show_a_failure or roles.does_no_job(step):
        return False
    return step.works_in == old.works_in and not is_unsafe_step(step.text, old.text)
