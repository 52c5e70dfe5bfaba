"""Plays a host's part towards a hook, for `doctor` and `demo`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from self_improve.hosts.claude.wire import EVENTS


def payload(
    hook: str, session: str, cwd: Path, call_id: str = "", command: str = "", output: str = ""
) -> dict[str, object]:
    """Claude Code's."""
    fields: dict[str, object] = {"hook_event_name": EVENTS[hook], "session_id": session, "cwd": str(cwd)}
    if command:
        fields |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call_id}
        fields |= {"error": output} if hook == "tool-failure" else {"tool_response": {"stdout": output}}
    return fields


def play(argv: list[str], fields: Mapping[str, object], cwd: Path, environment: Mapping[str, str]) -> str:
    """Returns what the hook gave Claude Code's model. Raises ValueError if a host would not be content."""
    sent = json.dumps(fields).encode()
    try:
        done = subprocess.run(argv, input=sent, cwd=cwd, env=environment, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ValueError(str(error)) from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"it exits {done.returncode}: {last}")
    try:
        reply = json.loads(done.stdout or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
    except (ValueError, AttributeError):
        raise ValueError(f"it prints something that is no reply: {done.stdout[:80]!r}") from None
