"""Codex's hook payloads in, its replies out. They have Claude Code's shape, but no exit code."""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.hosts.calls import Tools, of_patch
from self_improve.hosts.claude import wire as claude
from self_improve.hosts.fields import is_unattended, name_of, part_of, text_of, words_of
from self_improve.store.disk import places
from self_improve.store.state import claims

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Hook, Outcome

EVENTS = {hook: event for hook, event in claude.EVENTS.items() if hook != "tool-failure"}
encode = claude.encode
TOOLS = Tools(agent=("agent_type",))
_TAILS = (1 << 16, 8 << 20)


def home() -> str:
    return os.path.abspath(os.environ.get("CODEX_HOME") or os.path.join(places.home(), ".codex"))


def is_second_copy(hook: Hook, payload: dict[str, Any], named: str) -> bool:
    parts = [text_of(payload, name)[:200] for name in ("tool_use_id", "turn_id", "agent_id", "source", "prompt")]
    return claims.is_taken(name_of(payload, "session_id"), " ".join([hook, *parts]), named)


def directory(payload: dict[str, Any]) -> str:
    """Where the session started. A call's `cwd` is its own working directory, which can be anywhere."""
    return about_the_session(payload, "cwd") or text_of(payload, "cwd") or os.getcwd()


def about_the_session(payload: dict[str, Any], name: str) -> str:
    """From the start of the transcript's first line, most of which is the host's instructions."""
    try:
        with open(text_of(payload, "transcript_path"), "rb") as transcript:
            head = transcript.read(2048).decode("utf-8", "replace").partition("\n")[0]
        value = head.partition(f'"{name}":')[2].lstrip()[1:].partition('"')[0]
        return str(codec.loads(f'"{value}"'))
    except (OSError, ValueError):
        return ""


def decode(hook: Hook, payload: dict[str, Any]) -> Event:
    event = claude.common_event(hook, payload)
    is_ephemeral = payload.get("transcript_path", "") is None
    event.host = "codex"
    event.unattended = is_unattended(is_ephemeral or about_the_session(payload, "originator").startswith("codex_exec"))
    if hook in ("post-tool", "tool-failure"):
        _decode_call(event, payload)
    elif hook == "pre-tool" and payload.get("tool_name") == "apply_patch":
        event.edits = TOOLS.edits(part_of(payload, "tool_input"))
    elif hook in ("prompt", "stop") or event.resumes == "resume":
        from self_improve.hosts import context_window as window

        last = window.after_last(window.tail_of(event.transcript), "last_token_usage")
        event.pressure = window.percent(
            window.number(last, "input_tokens"), window.number(last, "model_context_window")
        )
    return event


def _decode_call(event: Event, payload: dict[str, Any]) -> None:
    tool, arguments = name_of(payload, "tool_name"), part_of(payload, "tool_input")
    output = text_of(payload, "tool_response")
    if tool == "apply_patch":  # A patch that fails raises no hook.
        event.id = name_of(payload, "parent_tool_use_id") or event.id
        TOOLS.describe(event, tool, "edit", of_patch(text_of(arguments, "command")), "success", "")
    elif tool != "Bash":
        response = part_of(payload, "tool_response")
        outcome: Outcome = "failure" if response.get("isError") else "success"
        TOOLS.describe(event, tool, "other", arguments, outcome, words_of(response.get("content")))
        if tool == "update_plan":
            from self_improve.hosts import plans

            event.plan = plans.of_list(arguments.get("plan"), text="step")
    elif (code := _exit_code(event)) is not None:
        TOOLS.describe(event, tool, "shell", arguments, "failure" if code else "success", output)
    else:
        fill_by_output(event, arguments, output)
        if event.outcome == "unknown":  # The drain finds it in the transcript, if there is one.
            event.kind = "mark" if os.path.exists(event.transcript) else "call"


def fill_by_output(call: Event, arguments: dict[str, Any], output: str) -> bool:
    """With no exit code it is a failure, or unknown. Returns whether the output names any trouble."""
    from self_improve.text.failures.signature import signature
    from self_improve.text.failures.trouble import troubled_lines

    TOOLS.describe(call, "Bash", "shell", arguments, "success", "")
    call.output = trouble = troubled_lines(output)
    if signature(call):  # The output alone is proof enough, as it is behind a pipe.
        TOOLS.describe(call, "Bash", "shell", arguments, "failure", output)
    else:
        call.outcome, call.output = "unknown", ""
    return bool(trouble)


def _exit_code(call: Event) -> int | None:
    """The host has written it to the transcript before it starts the hook."""
    try:
        with open(call.transcript, "rb") as transcript:
            size = os.fstat(transcript.fileno()).st_size
            for length in _TAILS:
                transcript.seek(max(0, size - length))
                for line in reversed(transcript.read().split(b"\n")[size > length :]):
                    if b"CommandExecution" in line and call.id.encode() in line:
                        item = part_of(part_of(codec.loads(line.decode("utf-8", "replace")), "payload"), "item")
                        if item.get("id") == call.id and isinstance(item.get("exit_code"), int):
                            return int(item["exit_code"])
    except (OSError, ValueError, AttributeError):
        pass
    return None
