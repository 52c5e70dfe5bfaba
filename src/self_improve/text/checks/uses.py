"""What a call that is no command, read or edit makes use of: a tool, and through that perhaps a skill or a subagent."""

from __future__ import annotations

import re

from self_improve.events.event import Event
from self_improve.text.checks.patterns import is_word
from self_improve.text.language.requests import COMMAND

Use = tuple[str, str]
"""`skill`, `subagent` or `tool`, and its name."""


def of_a_call(call: Event) -> list[Use]:
    """The most telling comes first. The subject of any other tool is a path or a URL."""
    if call.kind == "request" and call.text.startswith(COMMAND):  # The user has called it.
        return [("skill", call.text.removeprefix(COMMAND))]
    if call.action != "other":
        return []
    names = call.argument_names.split(", ")
    if "skill" in names:
        return [("skill", call.subject.lstrip("/")), ("tool", call.tool)]
    if re.fullmatch(r"[\w :-]+", call.subject) and not any(name.endswith(("path", "url")) for name in names):
        return [("subagent", call.subject), ("tool", call.tool)]
    return [("tool", call.tool)]


def of_a_read(path: str) -> list[Use]:
    """A host that has no tool for skills has the agent read the skill's file."""
    *_, folder, name = ["", *path.split("/")]
    return [("skill", folder)] if name == "SKILL.md" else []


def is_named(use: Use, kind: str, name: str) -> bool:
    """A name fits without the plugin or the server that a host puts before it."""
    own = use[1].lower()
    forms = (own, own.rpartition(":")[2], own.rpartition("__")[2])
    return use[0] == kind and any(is_word(name.lower().lstrip("/@"), form) for form in forms)
