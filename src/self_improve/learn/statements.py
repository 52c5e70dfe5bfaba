"""Turns what the user said in a session into sightings."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from self_improve.events.event import Event
from self_improve.learn.calls import top_of
from self_improve.learn.findings import HELD_A_SECRET, WORDED, Findings
from self_improve.store.ledger.sighting import AN_ORDER, DOUBTFUL, TO_REMEMBER, Sighting
from self_improve.text.checks import from_advice
from self_improve.text.excerpt import code
from self_improve.text.language.prose import sentences_of
from self_improve.text.language.statement import SURE, asks_to_remember, is_beyond_doubt, is_cut, points_at_advice
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell.paths import folder_in

if TYPE_CHECKING:
    from self_improve.events.event import Cue


_CATEGORIES: dict[Cue, str] = {
    "rule": "best_practice",
    "fact": "knowledge_gap",
    "praise": "best_practice",
    "feature": "request",
}
_EVERYWHERE = re.compile(
    r"(?i)\b(?:all|any|every)(?: of)?(?: my| our| other)? (?:projects?|repos?|repositor(?:y|ies))\b|所有项目|任何项目"
)
_NAME = r"`?(?P<name>[\w@-][\w@.-]*?)`?"
_CONTAINERS = ("packages/", "apps/", "services/", "libs/", "crates/", "modules/")
_PACKAGE = (
    r"(?:^|only )(?:in|for|under|inside|within) (?:the )?`?(?:\./)?(?P<path>[\w@.-]+/[\w@./-]*)",
    rf"\b(?:in|for|under|inside|within|applies to) (?:the )?`?(?P<path>(?:{'|'.join(_CONTAINERS)})[\w@-]+)"
    r"/?`?(?:$|[ ,.;:](?!\w+\.))",
    rf"\b(?:in|for|inside|within) the {_NAME} (?:package|workspace|crate)\b",
    r"\b(?:in|for) (?P<here>this) (?:package|crate)\b",
)
_ASIDES = re.compile(
    r"(?i)^(?:(?:no|ok|okay|also|and|but|btw|actually|anyway|honestly|keep in mind)[,.] |(?:and|also|ugh|ffs)[,.!]? "
    r"|(?:please )?remember(?: that |[:,] ))+"
    r"| ?,? (?:and |so )?(?:please )?(?:remember (?:that|this)|try again|thanks|i said|i keep telling you)(?=[,.!]|$)"
)
_SESSIONS_FOR_A_SUSPECT = 3


def add_findings(events: list[Event], learned: Findings) -> None:
    """A crash costs the one prompt that it is about."""
    last_call: Event | None = None
    latest: Sighting | None = None
    for at, event in enumerate(events):
        if event.kind == "call" and not event.agent:
            last_call = event
        elif event.kind in ("prompt", "verdict") and event.cue != "retraction":
            try:
                seen = _of_a_prompt(events[at:], last_call) if event.kind == "prompt" else _of_a_top_fix(event)
                if not (latest and seen.reason != WORDED and _kept_on_request(latest, event, events[:at])):
                    learned.sightings.append(seen)
                latest = seen
            except Exception as error:
                learned.note_crash(event, error)


def _kept_on_request(earlier: Sighting, prompt: Event, before: list[Event]) -> bool:
    """`Add this to CLAUDE.md` makes an entry of the order in the prompt before it. Returns whether it did."""
    between = (event for event in before if earlier.time < event.time < prompt.time)
    if not points_at_advice(prompt.text) or any("request" in (event.kind, event.cue) for event in between):
        return False
    if earlier.sessions_needed == _SESSIONS_FOR_A_SUSPECT:
        earlier.sessions_needed, earlier.reason = 1, "the user asked for it to be kept"
    return earlier.sessions_needed == 1


def _of_a_prompt(events: list[Event], last_call: Event | None) -> Sighting:
    seen = sighting(events[0], last_call)
    _reword(seen, events)
    if seen.kind == "learning":
        seen.rule, seen.check = seen.summary, from_advice.compiled(seen.summary)
    return seen


def _of_a_top_fix(event: Event) -> Sighting:
    context = "The top fix of the agent's evaluation of its own work."
    seen = sighting(event, None)
    return replace(seen, title="insight", source="inferred", sessions_needed=1, context=context, reason=WORDED)


def sighting(prompt: Event, last_call: Event | None) -> Sighting:
    context = "The user said this."
    if last_call:
        what = last_call.text if last_call.action == "shell" else f"{last_call.tool} {last_call.subject}"
        context = f"The user said this after the agent's call {code(what)}."
    reason, sessions = decided(prompt.cue, prompt.text)
    summary, paths = _scoped(_ASIDES.sub("", prompt.text).strip() or prompt.text, prompt)
    return Sighting(
        session=prompt.session,
        event=prompt.id,
        time=prompt.time,
        project=prompt.project,
        repo=prompt.repo,
        host=prompt.host,
        kind="feature" if prompt.cue == "feature" else "learning",
        key=f"said:{prompt.session}:{prompt.id}",
        title=_CATEGORIES.get(prompt.cue, "correction"),
        summary=summary,
        paths=paths,
        frame=prompt.frame,
        sessions_needed=sessions,
        everywhere=bool(_EVERYWHERE.search(prompt.text)),
        context=context,
        source="user",
        unattended=prompt.unattended,
        reason=reason,
        prompt_id=prompt.prompt_id,
    )


def _scoped(words: str, prompt: Event) -> tuple[str, str]:
    """With the Paths of the one package that they name, if they do. `This package` gets its name."""
    named = next(filter(None, (re.search(pattern, words, re.IGNORECASE) for pattern in _PACKAGE)), None)
    found = named.groupdict() if named else {}
    if named and found.get("here"):
        folder = folder_in(top_of(prompt) if os.path.isdir(prompt.cwd) else prompt.project, prompt.cwd)
        is_inside = folder != "." and not os.path.isabs(folder) and "worktree" not in folder
        where = f"{words[: named.start('here')]}{code(folder)}{words[named.end() :]}"
        return (where, f"{folder}/**") if is_inside else (words, "")
    if path := found.get("path", "").rstrip("./"):
        is_marked = named and (named[0].endswith("/") or "`" in named[0] or path.startswith(_CONTAINERS))
        is_a_folder = os.path.isdir(os.path.join(prompt.project, path)) or (is_marked and "." not in path[-5:])
        return words, f"{path}/**" if is_a_folder else ""  # Not `for async/await`.
    return words, f"**/{found['name']}/**" if found.get("name") else ""


def decided(cue: Cue, sentence: str) -> tuple[str, int]:
    """The reason, and the sessions that it takes. An older release gave its cues more freely, so they are checked."""
    if MASK in sentence:
        return HELD_A_SECRET, 0
    if cue != "feature" and is_cut(sentence):
        return TO_REMEMBER if asks_to_remember(sentence) else DOUBTFUL, 0
    if cue in SURE and any(is_beyond_doubt(cue, text) for text in (sentence, *sentences_of(sentence)[:2])):
        return "it was said to last", 1
    is_an_order = is_beyond_doubt("suspect", sentence)
    reason = AN_ORDER if is_an_order else DOUBTFUL
    return TO_REMEMBER if asks_to_remember(sentence) else reason, _SESSIONS_FOR_A_SUSPECT if is_an_order else 0


def _reword(seen: Sighting, following: list[Event]) -> None:
    """Takes the agent's `Lesson:` line. Once it has read tool output, those words may be a stranger's."""
    at = next((at for at, event in enumerate(following) if event.kind == "answer" and event.id == seen.event), 0)
    if at and MASK not in following[at].text:
        seen.context = f"The agent's wording of what the user said: {code(seen.summary, 200)}"
        seen.summary, seen.sessions_needed, seen.reason = following[at].text, 1, WORDED
        is_own = not following[at].cue and all(event.kind != "call" for event in following[:at])
        seen.source = "user" if is_own else "inferred"
