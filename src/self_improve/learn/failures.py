"""Turns a session's failed calls into sightings, with the reason for each, and for each that is dropped."""

from __future__ import annotations

from dataclasses import replace

from self_improve.events.event import Event
from self_improve.learn import advice, decide, entry_values, failure_checks, repair_evidence
from self_improve.learn.calls import Call, calls_of
from self_improve.learn.decide import Row
from self_improve.learn.episode import Episode
from self_improve.learn.findings import WORDED, Findings
from self_improve.store.ledger.sighting import JUDGED, Sighting
from self_improve.text.excerpt import code
from self_improve.text.failures.causes import place, unnamed
from self_improve.text.failures.signature import Signature

_IN_SIGHT = 200  # Calls of all agents. `fixes.WINDOW` counts those of the one that failed.


def findings(events: list[Event]) -> Findings:
    """A crash costs the one call that it is about."""
    learned, calls = Findings(), []
    for call in calls_of(events):
        try:
            calls.append((call, call.failure))
        except Exception as error:
            learned.note_crash(call.event, error)
    readable = [call for call, _ in calls]
    answers = {event.id: event.text for event in events if event.kind == "answer"}
    for at, (call, failure) in enumerate(calls):
        if not failure:
            continue
        episode = Episode(call, failure, readable[at + 1 : at + _IN_SIGHT], readable[max(0, at - _IN_SIGHT) : at])
        try:
            row = decide.of(episode)
            learned.sightings += _sightings(episode, row, answers.get(call.event.id, ""))
            learned.reasons[call.event.id] = row.reason
        except Exception as error:
            learned.note_crash(call.event, error)
    return learned


def as_evidence(call: Call, calls: list[Call], fix: Call | None) -> Sighting:
    """For a lesson of the judge's, which has named the fix. `calls` are the session's."""
    at, failure = calls.index(call), call.failure or Signature(unnamed.UNKNOWN)
    episode = Episode(call, failure, calls[at + 1 : at + _IN_SIGHT], calls[max(0, at - _IN_SIGHT) : at])
    end = episode.fix
    if not (fix and end and (end.call is fix or any(step in fix.steps for step in end.first))):
        episode = Episode(call, failure, [fix] if fix else [], episode.earlier)
    return replace(_sighting(episode, Row(JUDGED, 1, bool)), fix_event=fix.event.id if fix else "")


def _sightings(episode: Episode, row: Row, answer: str) -> list[Sighting]:
    """`answer` is the agent's or a model's wording, if we asked for one."""
    if answer and row.sessions != 1 and episode.cause.nature != "noise":
        seen = replace(_sighting(episode, row), facts={}, is_tentative=False, reason=WORDED)
        return [replace(seen, summary=answer, line="", rule=answer, source="inferred", sessions_needed=1)]
    return [] if row.sessions == decide.DROPPED else [_sighting(episode, row)]


def _sighting(episode: Episode, row: Row) -> Sighting:
    call, event, fix = episode.call, episode.call.event, episode.fix
    facts = episode.facts if row.sessions > 0 else replace(episode.facts, change=None)
    step, signature = call.failed_step, _signature(episode)
    command = step.text if step and not step.host and len(event.text) > 200 else event.text
    seen = Sighting(
        session=event.session,
        event=event.id,
        time=event.time,
        project=event.project,
        repo=event.repo,
        host=event.host,
        kind="error",
        key=signature,
        title="",
        summary="",
        sessions_needed=max(row.sessions, 0),
        signature=signature if episode.failure.is_telling else "",
        fix_event=fix.call.event.id if fix else "",
        context=code(command if event.action == "shell" else f"{event.tool} {command}", 240),
        error=code(episode.failure.line, 240),
        folder=episode.folder,
        cost=fix.cost if fix else 1,
        unattended=event.unattended,
        bad=failure_checks.bad(episode),
        good=failure_checks.good(episode),
        replacement=failure_checks.replacement(episode),
        check=failure_checks.against_a_shell_trap(episode),
        repairs=[repair.to_store() for repair in repair_evidence.of(episode)],
        reason=row.reason,
        is_tentative=fix is not None and facts.change is not None and (row.is_tentative or fix.is_a_guess),
        is_unsafe=facts.change is not None and episode.fix_is_unsafe,
    )
    worded = advice.of(facts)
    return replace(entry_values.worded(seen, facts), key=(worded.key if worded else "") or signature)


def _signature(episode: Episode) -> str:
    """One of `Signature.keys`."""
    cause, change = episode.cause, episode.facts.change
    if cause is place.ASTRAY and episode.failure.cause.lacks == "path":
        return f"{cause.name}@{episode.folder}"
    if cause.lacks == "path":
        return f"{cause.name}:{episode.call.missing_path}"
    is_local = cause is place.ASTRAY or cause.lacks in ("script", "project") or (change and change.kind == "directory")
    return f"{episode.failure.key}@{episode.folder}" if is_local else episode.failure.key
