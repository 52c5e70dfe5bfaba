"""What Claude Code would send to a hook, and what its model would get back."""

from pathlib import Path
from typing import Any

from self_improve.hosts.claude.wire import EVENTS
from self_improve.hosts.fields import part_of, text_of


def payload(
    hook: str, session: str, cwd: Path, call_id: str = "", command: str = "", output: str = ""
) -> dict[str, object]:
    fields: dict[str, object] = {"hook_event_name": EVENTS[hook], "session_id": session, "cwd": str(cwd)}
    if command:
        fields |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call_id}
        fields |= {"error": output} if hook == "tool-failure" else {"tool_response": {"stdout": output}}
    return fields


def context_in(reply: dict[str, Any]) -> str:
    return text_of(part_of(reply, "hookSpecificOutput"), "additionalContext")


def command_in(reply: dict[str, Any]) -> str:
    """The one that is to run in place of the agent's. Empty if there is none."""
    return text_of(part_of(part_of(reply, "hookSpecificOutput"), "updatedInput"), "command")
