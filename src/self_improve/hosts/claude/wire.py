"""Claude Code's hook payloads in, its replies out."""

from __future__ import annotations

import os

from self_improve.events import clock, codec
from self_improve.events.event import Event, Reply
from self_improve.hosts.fields import is_unattended, name_of, note_read, part_of, text_of
from self_improve.store.disk import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Hook, Outcome, Resumption

SHELLS = ("Bash", "PowerShell", "Monitor")
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
PATH_ARGUMENTS = {"Read": "file_path", "Grep": "path"}
SCHEDULERS = ("CronCreate", "ScheduleWakeup")
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
EVENTS = {
    "session-start": "SessionStart",
    "subagent-start": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "tool-failure": "PostToolUseFailure",
    "stop": "Stop",
    "precompact": "PreCompact",
    "session-end": "SessionEnd",
}
_ANSWERED = "self-improve answers this itself."
_RESUMPTIONS: dict[str, Resumption] = {"resume": "resume", "compact": "compact"}


def is_second_copy(hook: Hook, payload: dict[str, Any], named: str) -> bool:
    return False


def directory(payload: dict[str, Any]) -> str:
    """Where the session started. The payload's `cwd` follows the agent's `cd`."""
    return places.folder_named_by(PROJECT_VARIABLE) or text_of(payload, "cwd") or os.getcwd()


def common_event(hook: Hook, payload: dict[str, Any]) -> Event:
    """Without a call's outcome or the context's pressure, which are all that Codex reports differently."""
    event = Event(
        kind="mark",
        host="claude",
        session=name_of(payload, "session_id") or "unknown",
        agent=name_of(payload, "agent_id"),
        time=clock.now(),
        cwd=text_of(payload, "cwd")[:1000],
        transcript=text_of(payload, "transcript_path")[:1000],
        unattended=is_unattended(os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")),
    )
    event.id = name_of(payload, "tool_use_id") or f"{hook}-{event.time}-{os.getpid()}"
    if hook == "pre-tool":
        event.kind, arguments = "start", payload.get("tool_input")
        if payload.get("tool_name") in SHELLS and isinstance(arguments, dict) and text_of(arguments, "command"):
            event.arguments, event.tool = arguments, payload["tool_name"]
            event.asks_nothing = payload.get("permission_mode") == "bypassPermissions"
    elif hook == "prompt":
        from self_improve.hosts.prompts import owners_words, slash_command, typed_command

        event.kind, event.text = "prompt", "" if event.agent else owners_words(text_of(payload, "prompt"))
        if not event.agent and (typed := typed_command(text_of(payload, "prompt"))) is not None:
            event.typed = typed
        elif not (event.text or event.agent):
            event.tool = slash_command(text_of(payload, "prompt"))
    elif hook == "stop":
        event.kind, event.text = "answer", text_of(payload, "last_assistant_message")
    elif hook == "session-start":
        event.fresh = payload.get("source") != "resume"
        event.is_a_fork = payload.get("source") == "fork"
        event.resumes = _RESUMPTIONS.get(text_of(payload, "source"), "")
    return event


def decode(hook: Hook, payload: dict[str, Any]) -> Event:
    event = common_event(hook, payload)
    if hook in ("post-tool", "tool-failure"):
        _decode_call(event, payload, failed=hook == "tool-failure")
    elif hook == "pre-tool" and payload.get("tool_name") in EDITORS:
        from self_improve.hosts.claude.calls import TOOLS

        event.edits = TOOLS.edits(part_of(payload, "tool_input"))
    elif hook == "pre-tool" and text_of(payload, "tool_name") in PATH_ARGUMENTS:
        note_read(event, part_of(payload, "tool_input"), PATH_ARGUMENTS[payload["tool_name"]])
    elif hook in ("prompt", "stop") or event.resumes == "resume":
        event.pressure = _pressure(event, part_of(payload, "context_window").get("context_window_size"))
    if hook == "prompt" or payload.get("session_crons") or payload.get("tool_name") in SCHEDULERS:
        from self_improve.hosts.claude import scheduled

        if hook != "prompt":
            scheduled.note(payload)
        elif scheduled.is_one(payload):
            event.text = ""
            vars(event).pop("typed", None)
    return event


def _pressure(event: Event, size: object) -> int:
    """Only some events name the window's size, so it is remembered."""
    from self_improve.hosts import context_window as window
    from self_improve.store.state.seen import Seen

    last = window.after_last(window.tail_of(event.transcript), "usage")
    names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    used = 0 if b'"compact_boundary"' in last else sum(window.number(last.partition(b"\n")[0], name) for name in names)
    seen = Seen(event.session)
    known = next((int(note) for note in reversed(seen.all("window")) if note.isdecimal()), 0)
    size = size if type(size) is int and size > 0 else known
    if size != known:
        seen.add("window", str(size))
    return window.percent(used, size)


def _decode_call(event: Event, payload: dict[str, Any], failed: bool) -> None:
    from self_improve.hosts.claude.calls import fill_call

    response = payload.get("tool_response")
    unfinished = bool(payload.get("is_interrupt"))
    output = text_of(payload, "error" if failed else "tool_response")
    if isinstance(response, dict) and not failed:
        unfinished = any(response.get(sign) for sign in ("interrupted", "backgroundTaskId", "timedOutAfterMs"))
        output = text_of(response, "stdout") + "\n" + text_of(response, "stderr")
        output = f"Task #{part_of(response, 'task').get('id')}" if "task" in response else output
    outcome: Outcome = "unknown" if unfinished else "failure" if failed else "success"
    fill_call(event, name_of(payload, "tool_name"), payload.get("tool_input"), outcome, output)


def encode(hook: Hook, reply: Reply) -> str:
    if reply.answer:  # The reason reaches the model's next request, and the message only the screen.
        return codec.dumps({"continue": False, "stopReason": _ANSWERED, "systemMessage": reply.answer})
    answer: dict[str, object] = {}
    # A rewritten call carries no decision, so the user's own permission rules still judge it.
    parts = {"additionalContext": f"{reply.brief}\n\n{reply.context}".strip(), "updatedInput": reply.arguments}
    if reason := reply.refusal or reply.question:
        parts = {"permissionDecision": "deny" if reply.refusal else "ask", "permissionDecisionReason": reason}
    if hook == "stop":
        answer = {"decision": "block", "reason": reply.refusal} if reply.refusal else {}
    elif any(parts.values()):
        answer["hookSpecificOutput"] = {"hookEventName": EVENTS[hook], **{k: v for k, v in parts.items() if v}}
    if reply.notice:
        answer["systemMessage"] = reply.notice
    return codec.dumps(answer) if answer else ""
