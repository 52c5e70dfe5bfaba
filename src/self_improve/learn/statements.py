"""Turns what the user said in a session into sightings."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from self_improve.events.event import Event
from self_improve.learn.judged import WORDED, Judged
from self_improve.store.ledger.lesson import Sighting
from self_improve.text.excerpt import code
from self_improve.text.language.statement import SURE, is_beyond_doubt

if TYPE_CHECKING:
    from self_improve.events.event import Cue


_CATEGORIES: dict[Cue, str] = {
    "rule": "best_practice",
    "fact": "knowledge_gap",
    "praise": "best_practice",
    "feature": "request",
}
_EVERYWHERE = re.compile(
    r"(?i)\b(?:all|any|every)(?: of)?(?: my)? (?:projects?|repos?|repositories)\b|所有项目|任何项目"
)
_ASIDES = re.compile(
    r"(?i)^(?:(?:no|ok|okay|also|and|but|btw|actually|anyway|honestly|keep in mind)[,.] "
    r"|(?:please )?remember(?: that |[:,] ))+"
    r"| ?,? (?:and |so )?(?:please )?(?:remember (?:that|this)|try again|thanks|i said)(?=[,.!]|$)"
)
_SESSIONS_FOR_A_SUSPECT = 3


def judge(events: list[Event], judged: Judged) -> None:
    """A crash costs the one prompt that it is about."""
    last_call = None
    for at, event in enumerate(events):
        if event.kind == "call" and not event.agent:
            last_call = event
        elif event.kind in ("prompt", "verdict"):
            try:
                seen = _of_a_prompt(events[at:], last_call) if event.kind == "prompt" else _of_a_verdict(event)
                judged.sightings.append(seen)
            except Exception as error:
                judged.note_crash(event, error)


def _of_a_prompt(events: list[Event], last_call: Event | None) -> Sighting:
    seen = sighting(events[0], last_call)
    _reword(seen, events)
    seen.rule = seen.summary if seen.kind == "learning" else ""
    return seen


def _of_a_verdict(event: Event) -> Sighting:
    context = "The top fix of the agent's evaluation of its own work."
    seen = sighting(event, None)
    return replace(seen, title="insight", source="inferred", sessions_needed=1, context=context, reason=WORDED)


def sighting(prompt: Event, last_call: Event | None) -> Sighting:
    context = "The user said this."
    if last_call:
        what = last_call.text if last_call.action == "shell" else f"{last_call.tool} {last_call.subject}"
        context = f"The user said this after the agent's call {code(what)}."
    reason, sessions = decided(prompt.cue, prompt.text)
    return Sighting(
        session=prompt.session,
        event=prompt.id,
        time=prompt.time,
        project=prompt.project,
        host=prompt.host,
        kind="feature" if prompt.cue == "feature" else "learning",
        key=f"said:{prompt.session}:{prompt.id}",
        title=_CATEGORIES.get(prompt.cue, "correction"),
        summary=_ASIDES.sub("", prompt.text).strip() or prompt.text,
        sessions_needed=sessions,
        everywhere=bool(_EVERYWHERE.search(prompt.text)),
        context=context,
        source="user",
        unattended=prompt.unattended,
        reason=reason,
        prompt_id=prompt.prompt_id,
    )


def decided(cue: Cue, sentence: str) -> tuple[str, int]:
    """The reason, and the sessions that it takes. An older release gave its cues more freely, so they are checked."""
    if cue in SURE and is_beyond_doubt(cue, sentence):
        return "it was said to last", 1
    if is_beyond_doubt("suspect", sentence):
        return "an order that may be for one task", _SESSIONS_FOR_A_SUSPECT
    return "it may not hold beyond its task", 0


def _reword(seen: Sighting, following: list[Event]) -> None:
    """Takes the agent's `Lesson:` line. Once it has read tool output, those words may be a stranger's."""
    at = next((at for at, event in enumerate(following) if event.kind == "answer" and event.id == seen.event), 0)
    if at:
        seen.context = f"The agent's wording of what the user said: {code(seen.summary, 200)}"
        seen.summary, seen.sessions_needed, seen.reason = following[at].text, 1, WORDED
        is_own = not following[at].cue and all(event.kind != "call" for event in following[:at])
        seen.source = "user" if is_own else "inferred"
