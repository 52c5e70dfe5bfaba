"""The lines for the person: what was learned, what helped, what changed and what waits. Each is told once."""

from __future__ import annotations

import sys

from self_improve.events.event import UNWAITED, Event
from self_improve.hosts import table
from self_improve.store.state.index import Index
from self_improve.store.state.seen import TOLD, Seen
from self_improve.text.excerpt import one_line

_AT_ONCE = 3
_ALONE, _AMONG_OTHERS = 200, 70


def is_heard(event: Event, index: Index) -> bool:
    """Whether a notice would reach the user. What a hook prints that the host did not wait for reaches no screen."""
    return event.owner_is_there and bool(index.get("settings")["notices"]) and UNWAITED not in sys.argv


def news(event: Event, index: Index, seen: Seen) -> str:
    """The lines that the user has not had yet. Changes and what waits are told only once a session."""
    if not is_heard(event, index):
        return ""
    (changes, waiting), learned, held, corrections = index.get_all(["news", "learned", "held", "corrections"])
    if not (changes or waiting or learned or held or corrections):
        return ""
    told, command = Seen(TOLD), table.named(event.host).command
    lines = [_learned(told, learned, command), *_changes(told, corrections), _held(told, held, command)]
    if not seen.all("noticed"):
        lines += _once_a_session(told, changes, waiting.replace("self-improve-hook", command), seen)
    return "\n".join(filter(None, lines))


def of_changes(event: Event, index: Index, changes: list[list[str]]) -> str:
    """The lines about these changes, each of which is its name and its text."""
    return "\n".join(_changes(Seen(TOLD), changes)) if is_heard(event, index) else ""


def of_a_hint(event: Event, index: Index, lesson: list[str]) -> str:
    """The line about the first hint that a lesson gives. After that, it is no longer told as newly learned."""
    if not is_heard(event, index):
        return ""
    name, entry_id, words = lesson
    if not _untold(Seen(TOLD), [[f"{name}.helped"], [name]]):
        return ""
    command = table.named(event.host).command
    return _line("Reminded the agent:", [(entry_id, words, False)], f"mute: {command} mute", f"{command} status")


def _learned(told: Seen, learned: list[list[str]], command: str) -> str:
    """The line about new lessons. A rule that came with its lesson is told here, and not as a change."""
    lessons = []
    for _, entry_id, words, rule in _untold(told, learned):
        is_a_new_rule = bool(rule and _untold(told, [[rule]]))
        lessons.append((entry_id, words, is_a_new_rule))
    return _line("Learned:", lessons, f"mute: {command} mute", f"{command} status")


def _held(told: Seen, held: list[list[str]], command: str) -> str:
    """The line about candidates that wait for a yes."""
    lessons = [(candidate_id, words, False) for _, candidate_id, words in _untold(told, held)]
    return _line("Keep this?", lessons, f"yes: {command} accept", f"{command} review")


def _once_a_session(told: Seen, changes: list[list[str]], waiting: str, seen: Seen) -> list[str]:
    lines = _changes(told, changes)
    if waiting:
        lines.append(f"self-improve: {waiting}")
    if lines:
        seen.add("noticed")
    return lines


def _changes(told: Seen, changes: list[list[str]]) -> list[str]:
    texts = [text for _, text in _untold(told, changes)]
    if len(texts) > _AT_ONCE:
        texts = [*texts[-_AT_ONCE:], "More in `self-improve-hook history`."]
    return [f"self-improve: {text}" for text in texts]


def _untold(told: Seen, items: list[list[str]]) -> list[list[str]]:
    """The items that the user has not been told, each of which begins with its name. From now on they count as told."""
    known = set(told.all("told"))
    fresh = [item for item in items if item[0] not in known]
    for item in fresh:
        told.add("told", item[0])
    return fresh


def _line(title: str, lessons: list[tuple[str, str, bool]], answer: str, where_more: str) -> str:
    """One line about some lessons, each of which is its id, its words, and whether it has become a rule."""
    if not lessons:
        return ""
    if len(lessons) == 1:
        name, words, is_a_rule = lessons[0]
        return f"{title} {one_line(words, _ALONE)} ({'now a rule; ' if is_a_rule else ''}{answer} {name})"
    named = []
    for name, words, is_a_rule in lessons[:_AT_ONCE]:
        named.append(f"{one_line(words, _AMONG_OTHERS).rstrip('.')} [{name}{', now a rule' if is_a_rule else ''}]")
    if len(lessons) > _AT_ONCE:
        named.append(f"and {len(lessons) - _AT_ONCE} more in {where_more}")
    return f"{title} {'; '.join(named)} ({answer} ID)"
