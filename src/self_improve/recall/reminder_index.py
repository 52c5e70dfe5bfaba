"""The part of the index by which hooks find a reminder: each lesson's keys, and the signs of a call that has one."""

from __future__ import annotations

import re
from typing import Any

from self_improve.recall import brief, lesson_keys
from self_improve.recall.catalog import KnownEntry
from self_improve.text.checks import patterns

_WITH_CALLS = 100
"""So many lessons can come with a call. The gate goes through their signs one by one."""
_COMMON_KEY = 12
"""A key of more lessons than this tells nothing about which one a prompt needs."""
_SHORT_NAME = 3


def values(lessons: list[KnownEntry], in_rules: set[KnownEntry]) -> dict[str, Any]:
    """`lessons` has the best last. The host has loaded those `in_rules` by itself."""
    best_first = lessons[::-1]
    found = {f"lesson:{known.name}": [brief.for_the_index(known), known in in_rules] for known in best_first}
    for_calls = [keys for keys in map(_for_calls, best_first[:_WITH_CALLS]) if keys["signs"]]
    return {**found, **_for_prompts(best_first), "reminders": for_calls}


def _for_prompts(lessons: list[KnownEntry]) -> dict[str, Any]:
    """Each key stands under its first term."""
    holders: dict[lesson_keys.Terms, list[str]] = {}
    for known in lessons:
        for key in lesson_keys.of_prompts(known):
            holders.setdefault(key, []).append(known.name)
    found: dict[str, Any] = {}
    for key, names in holders.items():
        if len(names) <= _COMMON_KEY:
            rarest = key.terms[-1]
            found.setdefault(f"term:{rarest}", []).extend([name, *key] for name in names)
    return found


def _for_calls(known: KnownEntry) -> dict[str, Any]:
    paths, (commands, too_late) = lesson_keys.paths(known), lesson_keys.commands(known)
    signs = [*map(_sign_of_a_command, commands), *(sign for path in paths for sign in _signs_of_a_path(path))]
    return {"name": known.name, "paths": paths, "commands": commands, "too late": too_late, "signs": signs}


def _sign_of_a_command(command: str) -> str:
    step = patterns.command(command)
    program, verb = _plain_part(step.program), _plain_part(step.verb.rpartition(" ")[2])
    if len(program) <= _SHORT_NAME and program == step.program:  # Or `go` would be found in `logout`.
        program += " "
    return f"{program}|{verb}"


def _signs_of_a_path(glob: str) -> list[str]:
    """A command may enter a folder, and then name a file without it."""
    part = _plain_part(glob.removeprefix("./").lstrip("/"))
    if part.endswith("/"):
        return [f"{part}|", f"cd |{part.rstrip('/')}"]
    return [f"{part}|"] if part else []


def _plain_part(pattern: str) -> str:
    """The longest part of a pattern that JSON and the shell leave as it is."""
    plain = re.sub(r"\{[^{}]*\}", "*", pattern)
    return str(max(re.findall(r"[\w./:@-]+", plain, re.ASCII), key=len, default=""))
