"""Claude Code's tools. Hooks and transcripts describe a call through this one function, so they agree."""

from __future__ import annotations

from self_improve.events import excerpt
from self_improve.events.command import can_hide_failure
from self_improve.events.event import GUARD, Event
from self_improve.hosts.claude.wire import SHELLS

_ACTIONS = {
    **dict.fromkeys(SHELLS, "shell"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "NotebookRead"), "read"),
}
_NAMES_ITS_SUBJECT = ("file_path", "notebook_path", "path", "skill", "subagent_type", "url")
_NEVER_RAN = (
    *("Sibling tool call errored", "Cancelled: parallel tool call", "[Request interrupted by user"),
    *("The user doesn't want to", "Interrupted by user", "User rejected", "Command was aborted", GUARD),
)
_STILL_RUNS = ("Command running in background", "Command was manually backgrounded")


def fill_call(event: Event, tool: str, arguments: object, outcome: str, output: str) -> None:
    given = arguments if isinstance(arguments, dict) else {}
    event.kind, event.tool, event.action = "call", tool or "unknown", _ACTIONS.get(tool, "other")
    command = given.get("command")
    if event.action == "shell" and isinstance(command, str):
        event.text = excerpt.keep(command)
    else:  # The names of the arguments tell a right call from a wrong one; their values can be whole files.
        subject = next((given[name] for name in _NAMES_ITS_SUBJECT if isinstance(given.get(name), str)), "")
        event.text = excerpt.keep(f"{subject[:300]} ({', '.join(sorted(given))})".strip(), 600)
    if outcome == "failure" and any(sign in output[:200] for sign in _NEVER_RAN):
        outcome = "unknown"
    if (
        outcome == "success"
        and event.action == "shell"
        and (given.get("run_in_background") or output.startswith(_STILL_RUNS))
    ):
        outcome = "unknown"
    event.outcome = outcome
    if outcome == "failure":
        event.output = excerpt.of_failure(output.partition("\n")[2] if output.startswith("Exit code ") else output)
    elif outcome == "success" and event.action == "shell" and can_hide_failure(event.text):
        event.output = excerpt.troubled_lines(output)
