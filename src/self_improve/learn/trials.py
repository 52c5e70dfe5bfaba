"""What later calls say about a lesson: its fix was used, its fix failed, or the bad command worked after all."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from self_improve.events.event import Event
from self_improve.learn.calls import Call, calls_of
from self_improve.learn.sighting_groups import deserves_entry
from self_improve.store.ledger.flags import Flags
from self_improve.store.ledger.lesson import Lesson, Trial, TrialKind
from self_improve.text.checks import vocabulary
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Check
from self_improve.text.checks.session import Session
from self_improve.text.failures.causes import powershell, table
from self_improve.text.shell.step import Step

_NAME_WHAT_IS_ABSENT = {cause.name for cause in table.ALL if cause.lacks in ("path", "tool")}
_ONLY_IN_POWERSHELL = {cause.name for cause in powershell.CAUSES}


@dataclass(frozen=True)
class Watch:
    """What to look for in later calls, for one lesson."""

    lesson: int
    bad: Check | None
    good: Check | None
    since: float
    first_session: str
    signatures: frozenset[str]
    projects: frozenset[str]
    """Where the command has failed. Another project may have another PATH, so only these can contradict the lesson."""
    everywhere: bool
    absent: frozenset[str]
    """The paths, skills or agents that the lesson says are not there."""
    is_of_powershell: bool
    """What works in another shell says nothing about the lesson."""


def concerned(lessons: list[Lesson], commands: Iterable[str]) -> list[int]:
    """The ids of the lessons on which some sessions may bear. `commands` has the text of each one's calls."""
    found = [lesson.id for lesson in lessons if _absent(lesson)]
    by_word: dict[str, list[int]] = {}
    for lesson in lessons:
        for check in filter(None, (lesson.words.bad, lesson.words.good)):
            first = re.search(r"`'?([\w./-]*)", check, re.ASCII)  # Parsing every Check would take far longer.
            by_word.setdefault(first[1] if first else "", []).append(lesson.id)
    for text in commands:
        for word in [word for word in by_word if word in text]:
            found += by_word.pop(word)
    return found


def watches(lessons: list[Lesson], flags: Flags) -> list[Watch]:
    found = []
    for lesson in lessons:
        can_be_tried = lesson.words.bad or lesson.words.good or _absent(lesson)
        if can_be_tried and lesson.is_learned and deserves_entry(lesson, flags):
            found.append(_watch(lesson))
    return found


def _watch(lesson: Lesson) -> Watch:
    return Watch(
        lesson.id,
        bad=_readable(lesson.words.bad),
        good=_readable(lesson.words.good),
        since=lesson.evidence[0].time,
        first_session=lesson.evidence[0].session,
        signatures=frozenset(seen.signature.removesuffix(f"@{seen.folder}") for seen in lesson.evidence),
        projects=frozenset(seen.origin for seen in lesson.evidence),
        everywhere=lesson.words.everywhere,
        absent=_absent(lesson),
        is_of_powershell=lesson.words.facts.get("cause") in _ONLY_IN_POWERSHELL,
    )


def _readable(check: str) -> Check | None:
    """None for an empty Check, and for one that `forget` has taken words out of."""
    return None if vocabulary.fault_in(check) else Check(check)


def _absent(lesson: Lesson) -> frozenset[str]:
    facts = lesson.words.facts
    if facts.get("cause") in _NAME_WHAT_IS_ABSENT and not facts["host"]:
        return frozenset(facts["subjects"])
    return frozenset()


def of_session(watched: list[Watch], events: list[Event]) -> list[tuple[int, Trial]]:
    """A session's trials: one of each kind for each lesson, with a count and the latest time."""
    own = [watch for watch in watched if events and (watch.everywhere or events[0].origin in watch.projects)]
    if not own:
        return []
    found: dict[tuple[int, TrialKind], Trial] = {}
    for watch, kind, event in _outcomes(own, events):
        known = found.get((watch.lesson, kind), Trial(event.session, kind, 0, 0))
        found[watch.lesson, kind] = replace(known, time=event.time, count=known.count + 1)
    return [(lesson, trial) for (lesson, _), trial in found.items()]


def _outcomes(watched: list[Watch], events: list[Event]) -> Iterator[tuple[Watch, TrialKind, Event]]:
    rewritten = {event.id for event in events if event.kind == "start" and event.cue}
    by_program = _by_program(watched)
    for call in calls_of(events):
        if call.event.action != "shell":
            yield from _of_a_tool(watched, call)
        elif call.event.id not in rewritten:
            yield from _of_a_command(_named_in(call.event.text, by_program), call)


def _by_program(watched: list[Watch]) -> dict[str, list[Watch]]:
    """The watches by the first word of their commands, so that a call is held against only a few."""
    found: dict[str, list[Watch]] = {}
    for watch in watched:
        for check in filter(None, (watch.bad, watch.good)):
            found.setdefault(check.clauses[0].start[0], []).append(watch)
    return found


def _named_in(command: str, by_program: dict[str, list[Watch]]) -> list[Watch]:
    named = {watch.lesson: watch for program in by_program if program in command for watch in by_program[program]}
    return list(named.values())


def _of_a_tool(watched: list[Watch], call: Call) -> Iterator[tuple[Watch, TrialKind, Event]]:
    if not (call.worked and call.event.subject):
        return
    for watch in watched:
        if watch.absent and call.event.time > watch.since and _is_there(watch.absent, call):
            yield watch, "contradicted", call.event


def _is_there(absent: frozenset[str], call: Call) -> bool:
    subject = call.event.subject if call.event.action == "other" else call.path_of(call.event.subject)
    return any(f"{subject}/".startswith(f"{name}/") for name in absent)


def _of_a_command(watched: list[Watch], call: Call) -> Iterator[tuple[Watch, TrialKind, Event]]:
    if not watched:
        return
    action = Action(call.top, call.cwd, call.event.text, folder=call.folder(call.cwd), has_run=True)
    action.is_powershell = call.event.is_powershell
    for watch in watched:
        if call.event.time > watch.since and (kind := _outcome(watch, call, action)):
            yield watch, kind, call.event


def _outcome(watch: Watch, call: Call, action: Action) -> TrialKind | None:
    event = call.event
    if watch.is_of_powershell and not event.is_powershell:
        return None
    if watch.bad and watch.bad.broken_by(action, Session()):
        has_worked = call.worked and _surely_ran(event, action.reading.outer_steps)
        return "contradicted" if has_worked and event.origin in watch.projects else None
    if watch.good and event.session != watch.first_session and watch.good.broken_by(action, Session()):
        return _outcome_of_the_fix(watch.good, watch.signatures, call)
    return None


def _outcome_of_the_fix(good: Check, signatures: frozenset[str], call: Call) -> TrialKind | None:
    """The fix has failed if the old error is back, or if its own program, script or option is missing."""
    if call.worked:
        return "used"
    if not call.failure:
        return None
    clause, failure = good.clauses[0], call.failure
    names = (*clause.start, clause.subcommand, clause.word)
    is_gone = failure.cause.lacks in ("program", "script", "option") and failure.subject in names
    return "fix failed" if is_gone or failure.key in signatures else None


def _surely_ran(event: Event, steps: list[Step]) -> bool:
    """Whether a call's success is that of each step: only `&&` joins them, or a `tail` that would show an error."""
    text = event.text.replace("2>&1", "").replace("&&", "")
    if any(mark in text for mark in (";", "\n", "&", "||", "$(", "`", "PATH=", "! ")):
        return False
    filters = {step.program for step in steps if step.piped}
    if not filters:
        return True
    return filters <= {"tail", "head"} and not event.output and ">" not in text
