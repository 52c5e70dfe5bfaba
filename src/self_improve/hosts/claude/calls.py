"""Claude Code's tools."""

from __future__ import annotations

from self_improve.hosts.calls import Tools
from self_improve.hosts.fields import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Action, Event
    from self_improve.hosts.calls import Ending

TOOLS = Tools(new_text=("new_string", "new_source", "edits"), old_text=("old_string",), agent=("subagent_type",))
READERS = ("Read", "Grep", "Glob", "LS", "NotebookRead")
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Bash", "PowerShell", "Monitor"), "shell"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(READERS, "read"),
}
PLANNERS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_NEVER_RAN = ("Sibling tool call errored", "Cancelled: parallel tool call", "The user doesn't want to", "User rejected")
_INTERRUPTED = ("[Request interrupted by user", "[Tool call interrupted", "Interrupted by user", "Command was aborted")
_STILL_RUNS = ("Command running in background", "Command was manually backgrounded")


def fill_call(event: Event, tool: str, arguments: object, outcome: Ending, output: str) -> None:
    given, action = arguments if isinstance(arguments, dict) else {}, _ACTIONS.get(tool, "other")
    if outcome == "failure":
        outcome = _how_it_failed(output[:200])
        output = output.partition("\n")[2] if output.startswith("Exit code ") else output
    elif action == "shell" and (tool == "Monitor" or given.get("run_in_background") or output.startswith(_STILL_RUNS)):
        outcome = "unknown"
    TOOLS.describe(event, tool, action, given, outcome, output)
    if tool in PLANNERS:
        event.plan = _plan(tool, given, output)


def _how_it_failed(opening: str) -> Ending:
    if any(sign in opening for sign in _NEVER_RAN):
        return "denied"
    return "unknown" if any(sign in opening for sign in _INTERRUPTED) else "failure"


def _plan(tool: str, arguments: dict[str, Any], output: str) -> str:
    from self_improve.hosts import plans

    if tool == "TaskCreate":
        number = output.partition("Task #")[2].partition(" ")[0]
        return plans.of_one_step(number or "new", "pending", text_of(arguments, "subject"))
    if tool == "TaskUpdate":
        number = str(arguments.get("taskId"))[:40]
        return plans.of_one_step(number, text_of(arguments, "status"), text_of(arguments, "subject"))
    return plans.of_list(arguments.get("todos"), text="content")
