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
    """What a hook prints that the host did not wait for reaches no screen."""
    return event.owner_is_there and bool(index.get("settings")["notices"]) and UNWAITED not in sys.argv


def news(event: Event, index: Index, seen: Seen) -> str:
    if not is_heard(event, index):
        return ""
    (changes, waiting), learned, held = index.get_all(["news", "learned", "held"])
    if not (changes or waiting or learned or held):
        return ""
    told, command = Seen(TOLD), table.named(event.host).command
    fresh = _untold(told, learned)
    # A rule that came with its lesson is told with it.
    ruled = {name for name, *_ in _untold(told, [[it[3]] for it in fresh if it[3]])}
    lines = [
        _line("Learned", [(it[1], it[2], it[3] in ruled) for it in fresh], f"mute: {command} mute", command),
        _line("Keep this?", [(it[1], it[2], False) for it in _untold(told, held)], f"yes: {command} accept", command),
    ]
    waiting = waiting.replace("self-improve-hook", command)
    if (changes or waiting) and not seen.all("noticed"):
        if others := [*_changes(told, changes), *filter(None, [waiting])]:
            seen.add("noticed")
        lines += [f"self-improve: {line}" for line in others]
    return "\n".join(filter(None, lines))


def of_changes(event: Event, index: Index, changes: list[list[str]]) -> str:
    return "\n".join(f"self-improve: {it}" for it in _changes(Seen(TOLD), changes)) if is_heard(event, index) else ""


def of_a_hint(event: Event, index: Index, lesson: list[str]) -> str:
    name, entry_id, words = lesson[:3]
    if not is_heard(event, index) or not _untold(Seen(TOLD), [[f"{name}.helped"], [name]]):
        return ""
    command = table.named(event.host).command
    return _line("Reminded the agent", [(entry_id, words, False)], f"mute: {command} mute", command)


def _untold(told: Seen, items: list[list[str]]) -> list[list[str]]:
    """Each begins with its name. From now on they count as told."""
    known = set(told.all("told"))
    fresh = [item for item in items if item[0] not in known]
    for item in fresh:
        told.add("told", item[0])
    return fresh


def _changes(told: Seen, changes: list[list[str]]) -> list[str]:
    fresh = [text for _, text in _untold(told, changes)]
    return fresh[-_AT_ONCE:] + (["More in `self-improve-hook history`."] if len(fresh) > _AT_ONCE else [])


def _line(title: str, lessons: list[tuple[str, str, bool]], answer: str, command: str) -> str:
    """Each lesson is its id, its words, and whether it has become a rule."""
    title += "" if title.endswith("?") else ":"
    if len(lessons) == 1:
        name, words, is_a_rule = lessons[0]
        return f"{title} {one_line(words, _ALONE)} ({'now a rule; ' if is_a_rule else ''}{answer} {name})"
    named = [
        f"{one_line(words, _AMONG_OTHERS).rstrip('.')} [{name}{', now a rule' if is_a_rule else ''}]"
        for name, words, is_a_rule in lessons[:_AT_ONCE]
    ]
    if len(lessons) > _AT_ONCE:
        named.append(f"and {len(lessons) - _AT_ONCE} more in {command} {'review' if '?' in title else 'status'}")
    return f"{title} {'; '.join(named)} ({answer} ID)" if lessons else ""
