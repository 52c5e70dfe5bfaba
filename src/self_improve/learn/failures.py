"""Turns a session's failed calls into sightings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from self_improve.events.event import Event
from self_improve.learn import rule_words, triggers
from self_improve.learn.calls import calls_of
from self_improve.learn.case import NEVER, Case, Finding
from self_improve.learn.causes import (
    database,
    directory,
    host_tool,
    missing_module,
    missing_program,
    quoting,
    refusal,
    repository,
    setup,
    unnamed,
    usage,
)
from self_improve.store.ledger.lesson import Sighting
from self_improve.text.excerpt import code, one_line

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


_CAUSES = (
    *(database, directory, host_tool, missing_module, missing_program),
    *(quoting, refusal, repository, setup, unnamed, usage),
)
JUDGES: dict[Family, Callable[[Case], Finding | None]] = {
    family: cause.judge for cause in _CAUSES for family in cause.FAMILIES
}
_IN_SIGHT = 200  # Calls of all agents. `fixes.WINDOW` counts those of the one that failed.


def sightings(events: list[Event]) -> Iterator[Sighting]:
    calls = calls_of(events)
    answers = {event.id: event.text for event in events if event.kind == "answer"}
    for at, call in enumerate(calls):
        if not call.failure or call.failure.family == "noise":
            continue
        case = Case(call, call.failure, calls[at + 1 : at + _IN_SIGHT], calls[max(0, at - _IN_SIGHT) : at])
        finding = JUDGES[call.failure.family](case)
        answer = answers.get(call.event.id)
        if answer and not (finding and finding.sessions == 1):
            seen = _sighting(case, finding or Finding(case.fails_with, NEVER))
            yield replace(seen, summary=answer, source="inferred", sessions_needed=1, rule=answer)
        elif finding:
            yield _sighting(case, finding)


def _sighting(case: Case, finding: Finding) -> Sighting:
    event, failure, fix = case.call.event, case.failure, finding.fix
    fix_words = finding.fix_words or (fix.words if fix else "")
    fix_call = fix.call if fix else finding.fix_call
    folder = case.call.folder(case.call.cwd)
    signature = f"{failure.key}@{folder}" if finding.in_this_folder else failure.key
    step = case.call.culprit
    command = step.text if step and not step.host and len(event.text) > 200 else event.text
    return Sighting(
        session=event.session,
        event=event.id,
        time=event.time,
        project=event.project,
        host=event.host,
        kind="error",
        key=finding.key or signature,
        title=one_line(finding.summary.replace("`", "").partition(" with ")[0].partition(": ")[0].rstrip("."), 70),
        summary=finding.summary,
        sessions_needed=finding.sessions,
        everywhere=finding.everywhere,
        signature=signature,
        fix=fix_words,
        fix_event=fix_call.event.id if fix_call and fix_words else "",
        context=code(command if event.action == "shell" else f"{event.tool} {command}", 240),
        error=code(failure.line, 240),
        folder=folder,
        cost=fix.cost if fix else 1,
        unattended=event.unattended,
        rule=rule_words.of_failure(case, finding, fix_words),
        bad=triggers.bad(case, finding),
        good=triggers.good(case, finding),
    )
