"""What later calls say about a lesson: its fix was used, its fix failed, or the bad command worked after all."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from self_improve.events.event import Event
from self_improve.learn.calls import Call, calls_of
from self_improve.learn.grouping import deserves_entry
from self_improve.learn.triggers import Trigger
from self_improve.store.ledger.lesson import Lesson, Trial, TrialKind
from self_improve.store.ledger.verdicts import Verdicts
from self_improve.text.failures.causes import table
from self_improve.text.shell.command import Invocation, invocations
from self_improve.text.shell.trigger import is_met

_NAME_WHAT_IS_ABSENT = {cause.name for cause in table.ALL if cause.lacks in ("path", "tool")}


@dataclass(frozen=True)
class Watch:
    key: str
    bad: Trigger
    good: Trigger
    since: float
    first_session: str
    signatures: frozenset[str]
    projects: frozenset[str]
    """Where it has failed. Another project may have another PATH, so only these can contradict it."""
    everywhere: bool
    absent: frozenset[str]
    """The paths, skills or agents that it says are not there."""


def watches(lessons: dict[str, Lesson], verdicts: Verdicts) -> list[Watch]:
    return [
        Watch(
            key,
            it.best.bad,
            it.best.good,
            it.sightings[0].time,
            it.sightings[0].session,
            frozenset(seen.signature.removesuffix(f"@{seen.folder}") for seen in it.sightings),
            frozenset(seen.origin for seen in it.sightings),
            it.best.everywhere,
            _absent(it),
        )
        for key, it in lessons.items()
        if (it.best.bad or it.best.good or _absent(it)) and deserves_entry(it, verdicts)
    ]


def _absent(lesson: Lesson) -> frozenset[str]:
    facts = lesson.best.facts
    return frozenset(facts["subjects"] if facts.get("cause") in _NAME_WHAT_IS_ABSENT and not facts["host"] else ())


def of_session(watched: list[Watch], events: list[Event]) -> list[tuple[str, Trial]]:
    """One trial of each kind for each lesson, with a count and the latest time."""
    own = [watch for watch in watched if events and (watch.everywhere or events[0].origin in watch.projects)]
    rewritten = {event.id for event in events if event.kind == "start" and event.cue}
    by_program: dict[str, list[int]] = {}
    for number, watch in enumerate(own):
        for trigger in filter(None, (watch.bad, watch.good)):
            by_program.setdefault(trigger["start"][0], []).append(number)
    about_absence = [watch for watch in own if watch.absent]
    found: dict[tuple[str, TrialKind], Trial] = {}
    for call in calls_of(events) if own else ():
        if call.event.action == "shell" and call.event.id not in rewritten:
            text = call.event.text
            named = {number for program in by_program if program in text for number in by_program[program]}
            for key, kind in _of_call([own[number] for number in sorted(named)], call):
                _count(found, key, kind, call.event)
        elif call.event.action != "shell" and call.worked and call.event.subject:
            for watch in (it for it in about_absence if _is_there(it, call)):
                _count(found, watch.key, "contradicted", call.event)
    return [(key, trial) for (key, _), trial in found.items()]


def _count(found: dict[tuple[str, TrialKind], Trial], key: str, kind: TrialKind, event: Event) -> None:
    known = found.get((key, kind), Trial(event.session, kind, 0, 0))
    found[key, kind] = replace(known, time=event.time, count=known.count + 1)


def _is_there(watch: Watch, call: Call) -> bool:
    name = call.event.subject if call.event.action == "other" else call.path_of(call.event.subject)
    return call.event.time > watch.since and any(f"{name}/".startswith(f"{it}/") for it in watch.absent)


def _of_call(watched: list[Watch], call: Call) -> Iterator[tuple[str, TrialKind]]:
    event, steps = call.event, list[Invocation]()
    for watch in watched:
        if event.time <= watch.since:
            continue
        steps = steps or invocations(event.text)
        folder = call.folder(call.cwd)
        if watch.bad and is_met(watch.bad, steps, folder):
            if event.origin in watch.projects and call.worked and _surely_ran(event, steps):
                yield watch.key, "contradicted"
        elif watch.good and event.session != watch.first_session and is_met(watch.good, steps, folder):
            if call.worked:
                yield watch.key, "used"
            elif call.failure and (call.failure.key in watch.signatures or _is_gone(watch.good, call)):
                yield watch.key, "fix failed"


def _surely_ran(event: Event, steps: list[Invocation]) -> bool:
    """The call's success is this step's: only `&&` joins the steps, or a `tail` that would have shown the error."""
    text = event.text.replace("2>&1", "").replace("&&", "")
    if any(sign in text for sign in (";", "\n", "&", "||", "$(", "`", "PATH=", "! ")):
        return False
    piped = [step for step in steps if step.piped]
    return not piped or not (event.output or ">" in text or any(step.program not in ("tail", "head") for step in piped))


def _is_gone(good: Trigger, call: Call) -> bool:
    failure = call.failure
    names = (*good["start"], good.get("verb"), good.get("word"))
    return bool(failure and failure.cause.lacks in ("program", "script", "option") and failure.subject in names)
