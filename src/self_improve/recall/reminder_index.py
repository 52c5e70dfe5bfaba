"""The part of the index by which hooks find a reminder: each lesson's keys, and the signs of a call that has one."""

from __future__ import annotations

import re
from typing import Any

from self_improve.recall import brief
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.lesson_keys import LessonKeys, Terms
from self_improve.store.state.reminder_signs import EDITED
from self_improve.text.checks import patterns

_WITH_CALLS = 100
"""So many lessons can come with a call. The gate goes through their signs one by one."""
_COMMON_KEY = 12
"""A key of more lessons than this tells nothing about which one a prompt needs."""
_SHORT_NAME = 3


def values(lessons: list[KnownEntry], in_rules: set[KnownEntry]) -> dict[str, Any]:
    """`lessons` has the best last. The host has loaded those `in_rules` by itself."""
    best_first = lessons[::-1]
    heard = {known.name: _heard_elsewhere(known, known in in_rules) for known in best_first}
    keys = {known.name: LessonKeys(known) for known in best_first}
    for_calls = [{"name": name, "heard": heard[name], **_for_calls(keys[name])} for name in list(keys)[:_WITH_CALLS]]
    return {
        **{f"lesson:{known.name}": [brief.for_the_index(known), heard[known.name]] for known in best_first},
        **_for_prompts(keys),
        "reminders": [indexed for indexed in for_calls if indexed["signs"]],
    }


def _heard_elsewhere(known: KnownEntry, is_a_rule: bool) -> dict[str, Any]:
    """How an agent may have a lesson without our serving it: as a rule, or from the user in its own session."""
    said = known.evidence[-1] if known.evidence and known.is_users_word else None
    return {"as a rule": is_a_rule, "in session": said.session if said else "", "at": said.time if said else 0}


def _for_prompts(keys: dict[str, LessonKeys]) -> dict[str, Any]:
    """Each key stands under its last term, so that a prompt looks up only its own terms.

    A row there is the lesson's name, the key's terms, and how far apart they may be.
    """
    holders: dict[Terms, list[str]] = {}
    for name, own in keys.items():
        for key in own.of_prompts():
            holders.setdefault(key, []).append(name)
    found: dict[str, Any] = {}
    for key, names in holders.items():
        if len(names) <= _COMMON_KEY:
            found.setdefault(f"term:{key.terms[-1]}", []).extend([name, key.terms, key.reach] for name in names)
    return found


def _for_calls(keys: LessonKeys) -> dict[str, Any]:
    paths, edits, commands = keys.paths(), keys.edits(), keys.commands()
    signs = list(map(_sign_of_a_command, commands))
    signs += [sign for glob in _without_braces(paths) for sign in _signs_of_a_path(glob)]
    signs += [f"{EDITED}|{_plain_part(glob)}" for glob in _without_braces(edits)]
    too_late = keys.jobs_with_a_lead_up()
    return {"paths": paths, "edits": edits, "commands": commands, "too late": too_late, "signs": signs}


def _without_braces(globs: list[str]) -> list[str]:
    return [choice for glob in globs for choice in patterns.choices(glob)]


def _sign_of_a_command(command: str) -> str:
    step = patterns.command(command)
    program, verb = _plain_part(step.program), _plain_part(step.verb.rpartition(" ")[2])
    if len(program) <= _SHORT_NAME and program == step.program:  # Or `go` would be found in `logout`.
        program += " "
    return f"{program}|{verb}"


def _signs_of_a_path(glob: str) -> list[str]:
    """A command may enter a folder, and then name a file without it. `glob` has no braces."""
    part = _plain_part(glob)
    if part.endswith("/"):
        return [f"{part}|", f"cd |{part.rstrip('/')}"]
    return [f"{part}|"] if part else []


def _plain_part(pattern: str) -> str:
    """The longest part of a pattern that JSON and the shell leave as it is."""
    parts = re.findall(r"[\w./:@-]+", pattern.removeprefix("./"))
    return str(max((part.lstrip("/") for part in parts), key=len, default=""))
