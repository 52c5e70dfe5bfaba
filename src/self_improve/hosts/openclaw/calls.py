"""OpenClaw's tools. A command that exits 2 is no error to the host, so the exit code decides."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hosts.calls import Tools, of_patch
from self_improve.hosts.fields import part_of, text_of, words_of
from self_improve.hosts.running_commands import Running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Action, Outcome

SHELLS = ("exec", "bash")
EDITORS = ("edit", "write", "apply_patch")
TOOLS = Tools(new_text=("newText", "new_string", "edits"), old_text=("oldText", "old_string"))
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(SHELLS, "shell"),
    **dict.fromkeys(EDITORS, "edit"),
    **dict.fromkeys(("read", "ls", "grep", "find", "memory_get", "memory_search"), "read"),
}


def is_script(tool: str, arguments: dict[str, Any]) -> bool:
    """Code Mode's JavaScript. The calls that it makes are reported on their own."""
    return tool == "wait" or (tool == "exec" and "code" in arguments)


def fill_call(
    event: Event, tool: str, arguments: dict[str, Any], result: dict[str, Any], error: bool, running: Running
) -> None:
    details, action = part_of(result, "details"), _ACTIONS.get(tool, "other")
    outcome, output = _ending(result, error, has_exit_code=action == "shell" or tool == "process")
    if tool == "apply_patch":
        arguments = of_patch(text_of(arguments, "input"))
    elif tool == "process":
        command = running.take(text_of(details, "sessionId")) if isinstance(details.get("exitCode"), int) else ""
        if command:
            tool, action, arguments = "exec", "shell", {"command": command}
        else:
            outcome = "unknown"
    elif tool in ("update_plan", "progress_card"):
        from self_improve.hosts import plans

        event.plan = plans.of_list(arguments.get("plan"), text="step")
    TOOLS.describe(event, tool, action, arguments, outcome, output)
    if action == "shell":
        event.cwd = text_of(details, "cwd")[:1000] or event.cwd
        if text_of(details, "status") == "running":
            running.add(text_of(details, "sessionId"), event)


def _ending(result: dict[str, Any], error: bool, has_exit_code: bool) -> tuple[Outcome, str]:
    """With the output."""
    details = part_of(result, "details")
    status, code = text_of(details, "status"), details.get("exitCode")
    output = text_of(details, "aggregated") or text_of(details, "error") or words_of(result.get("content"))
    failed = error or status in ("error", "failed")
    if status == "blocked":
        return "failure", f"Blocked: {output}"
    if has_exit_code and isinstance(code, int) and not details.get("timedOut"):
        return "failure" if code else "success", output.partition("(Command exited with code ")[0]
    if has_exit_code and (not failed or details.get("timedOut") or details.get("exitSignal")):
        return "unknown", output  # It still runs, awaits approval, was killed, or said too much to keep its exit code.
    return "failure" if failed else "success", output
