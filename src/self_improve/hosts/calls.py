"""Describes a tool call. Every host's hooks and transcripts go through this one function, so they agree."""

from __future__ import annotations

from self_improve.events import excerpt
from self_improve.events.command import can_hide_failure
from self_improve.events.event import GUARD, Event

_NAMES_ITS_SUBJECT = ("file_path", "notebook_path", "path", "skill", "subagent_type", "agent_type", "url")


def describe(event: Event, tool: str, action: str, arguments: object, outcome: str, output: str) -> None:
    given = arguments if isinstance(arguments, dict) else {}
    event.kind, event.tool, event.action = "call", tool or "unknown", action
    command = given.get("command")
    if action == "shell" and isinstance(command, str):
        event.text = excerpt.keep(command)
    else:  # The names of the arguments tell a right call from a wrong one; their values can be whole files.
        subject = next((given[name] for name in _NAMES_ITS_SUBJECT if isinstance(given.get(name), str)), "")
        event.text = excerpt.keep(f"{subject[:300]} ({', '.join(sorted(given))})".strip(), 600)
    event.outcome = "unknown" if outcome == "failure" and GUARD in output[:200] else outcome
    if event.outcome == "failure":
        event.output = excerpt.of_failure(output)
    elif outcome == "success" and action == "shell" and can_hide_failure(event.text):
        event.output = excerpt.troubled_lines(output)


def patched_file(patch: str) -> str:
    """The first one in the format of `apply_patch`."""
    return patch.partition(" File: ")[2].partition("\n")[0]
