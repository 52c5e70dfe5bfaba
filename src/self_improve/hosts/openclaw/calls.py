"""OpenClaw's tools. A command that exits 2 is no error to the host, so the exit code decides."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hosts.calls import describe, of_patch
from self_improve.hosts.fields import part_of, text_of, words_of
from self_improve.hosts.running import Running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELLS = ("exec", "bash")
_ACTIONS = {
    **dict.fromkeys(SHELLS, "shell"),
    **dict.fromkeys(("edit", "write", "apply_patch"), "edit"),
    **dict.fromkeys(("read", "ls", "grep", "find", "memory_get", "memory_search"), "read"),
}


def is_script(tool: str, arguments: dict[str, Any]) -> bool:
    """Code Mode's JavaScript. The calls that it makes are reported on their own."""
    return tool == "wait" or (tool == "exec" and "code" in arguments)


def fill_call(
    event: Event, tool: str, arguments: dict[str, Any], result: dict[str, Any], error: bool, running: Running
) -> None:
    details, action = part_of(result, "details"), _ACTIONS.get(tool, "other")
    status, code = text_of(details, "status"), details.get("exitCode")
    output = text_of(details, "aggregated") or text_of(details, "error") or words_of(result.get("content"))
    outcome = "failure" if error or status in ("error", "failed") else "success"
    if tool == "apply_patch":
        arguments = of_patch(text_of(arguments, "input"))
    if status == "blocked":
        outcome, output = "failure", f"Blocked: {output}"
    elif action == "shell" or tool == "process":
        if isinstance(code, int) and not details.get("timedOut"):
            outcome, output = "failure" if code else "success", output.partition("(Command exited with code ")[0]
        elif outcome == "success" or details.get("timedOut") or details.get("exitSignal"):
            outcome = "unknown"  # It still runs, awaits approval, was killed, or said too much to keep its exit code.
    if tool == "process":
        command = running.take(text_of(details, "sessionId")) if isinstance(code, int) else ""
        if command:
            tool, action, arguments = "exec", "shell", {"command": command}
        else:
            outcome = "unknown"
    if action == "shell":
        event.cwd = text_of(details, "cwd")[:1000] or event.cwd
    describe(event, tool, action, arguments, outcome, output)
    if action == "shell" and status == "running":
        running.add(text_of(details, "sessionId"), event.text)
