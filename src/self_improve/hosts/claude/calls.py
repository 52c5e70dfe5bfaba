"""Claude Code's tools."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hosts.calls import describe
from self_improve.hosts.claude.wire import SHELLS

_ACTIONS = {
    **dict.fromkeys(SHELLS, "shell"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "NotebookRead"), "read"),
}
_NEVER_RAN = ("Sibling tool call errored", "Cancelled: parallel tool call", "The user doesn't want to", "User rejected")
_INTERRUPTED = ("[Request interrupted by user", "[Tool call interrupted", "Interrupted by user", "Command was aborted")
_STILL_RUNS = ("Command running in background", "Command was manually backgrounded")


def fill_call(event: Event, tool: str, arguments: object, outcome: str, output: str) -> None:
    if outcome == "failure":
        has = output[:200].__contains__
        outcome = "denied" if any(map(has, _NEVER_RAN)) else "unknown" if any(map(has, _INTERRUPTED)) else outcome
        output = output.partition("\n")[2] if output.startswith("Exit code ") else output
    elif tool in SHELLS:
        is_detached = isinstance(arguments, dict) and arguments.get("run_in_background")
        outcome = "unknown" if is_detached or output.startswith(_STILL_RUNS) else outcome
    describe(event, tool, _ACTIONS.get(tool, "other"), arguments, outcome, output)
