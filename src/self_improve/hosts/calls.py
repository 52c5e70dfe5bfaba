"""Describes a tool call. Every host's hooks and transcripts go through this one function, so they agree."""

from __future__ import annotations

from self_improve.events.event import GUARD, Event
from self_improve.text import excerpt
from self_improve.text.shell.command import can_hide_failure

_NAMES_ITS_SUBJECT = ("file_path", "notebook_path", "path", "skill", "subagent_type", "agent_type", "url")
_HOLDS_NEW_TEXT = ("content", "new_string", "new_source", "file_text", "new_str", "newText", "edits")
_PLANNERS = ("TodoWrite", "TaskCreate", "TaskUpdate", "update_plan", "update_todo", "progress_card")


def describe(event: Event, tool: str, action: str, arguments: object, outcome: str, output: str) -> None:
    """`outcome` may also be `denied`: the user or the host stopped the call, and there is no lesson in that."""
    given = arguments if isinstance(arguments, dict) else {}
    event.kind, event.tool, event.action = "call", tool or "unknown", action
    command = given.get("command")
    if action == "shell" and isinstance(command, str):
        event.text = excerpt.redacted(command)
        if " forget " in command and "self-improve-hook" in command:  # Or this record would bring the text back.
            event.text, output = "self-improve-hook forget …", ""
    else:  # The names of the arguments tell a right call from a wrong one; their values can be whole files.
        subject = next((given[name] for name in _NAMES_ITS_SUBJECT if isinstance(given.get(name), str)), "")
        event.text = excerpt.redacted(f"{subject[:300]} ({', '.join(sorted(given))})".strip(), 600)
    if outcome == "denied" or (outcome == "failure" and GUARD in output[:200]):
        outcome, event.cue = "unknown", "denied"
    event.outcome = outcome
    if action == "edit":
        event.lines = _lines_in(given)
    elif tool in _PLANNERS:
        from self_improve.hosts.plans import plan_of

        event.plan = plan_of(tool, given, output)
    if event.outcome == "failure":
        event.output = excerpt.redacted_output(output)
    elif outcome == "success" and action == "shell" and can_hide_failure(event.text):
        event.output = excerpt.troubled_lines(output)


def _lines_in(value: object, depth: int = 0) -> int:
    if isinstance(value, dict) and depth < 3:
        return sum(_lines_in(item, depth + 1) for name, item in value.items() if name in _HOLDS_NEW_TEXT)
    if isinstance(value, list) and depth < 3:
        return sum(_lines_in(item, depth + 1) for item in value)
    return value.count("\n") + 1 if isinstance(value, str) else 0


def of_patch(patch: str) -> dict[str, str]:
    """The first file and the added lines, from the format of `apply_patch`."""
    added = "\n".join(line for line in patch.split("\n") if line.startswith("+"))
    return {"path": patch.partition(" File: ")[2].partition("\n")[0], "content": added}
