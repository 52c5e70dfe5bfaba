"""Copilot's hook payloads in, its replies out. Hooks that were wired for Claude Code get the names in snake case."""

from __future__ import annotations

import os
import time

from self_improve.events import clock, codec
from self_improve.events.event import Event, Reply
from self_improve.hosts import context_window as window
from self_improve.hosts.copilot import calls
from self_improve.hosts.fields import is_unattended, name_of, note_read, part_of, text_of
from self_improve.hosts.running_commands import Running
from self_improve.store.disk import places
from self_improve.store.state import claims
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Hook

PROJECT_VARIABLE = "COPILOT_PROJECT_DIR"
EVENTS = {
    "session-start": "sessionStart",
    "subagent-start": "subagentStart",
    "prompt": "userPromptSubmitted",
    "pre-tool": "preToolUse",
    "post-tool": "postToolUse",
    "tool-failure": "postToolUseFailure",
    "stop": "agentStop",
    "precompact": "preCompact",
    "session-end": "sessionEnd",
}


def home() -> str:
    return os.path.abspath(os.environ.get("COPILOT_HOME") or os.path.join(places.home(), ".copilot"))


def _native(payload: dict[str, Any]) -> dict[str, Any]:
    if "session_id" in payload:
        payload = {_camel_case(name): value for name, value in payload.items()}
        payload["toolResult"] = {_camel_case(name): value for name, value in part_of(payload, "toolResult").items()}
        payload["toolArgs"] = payload.get("toolInput")
    try:
        if text_of(payload, "toolArgs").startswith("{"):  # Older versions send them as JSON text.
            payload["toolArgs"] = codec.loads(payload["toolArgs"])
        if isinstance(payload.get("timestamp"), str):
            payload["timestamp"] = round(clock.parse(payload["timestamp"]) * 1000)
    except (ValueError, OverflowError, OSError):
        pass  # The event is still of use without them.
    return payload


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def is_second_copy(hook: Hook, payload: dict[str, Any], named: str) -> bool:
    payload = _native(payload)
    event = f"{hook} {calls.call_id(part_of(payload, 'toolArgs'), payload.get('timestamp'))}"
    line = " ".join([named, *(os.environ.get(name, "") for name in ("COPILOT_HOOK_DIR", "CLAUDE_PLUGIN_ROOT"))])
    return claims.is_taken(name_of(payload, "sessionId"), event, line)


def directory(payload: dict[str, Any]) -> str:
    return places.folder_named_by(PROJECT_VARIABLE) or text_of(payload, "cwd") or os.getcwd()


def decode(hook: Hook, payload: dict[str, Any]) -> Event:
    payload = _native(payload)
    session, transcript = _session_and_transcript(payload)
    event = Event(kind="mark", host="copilot", session=session, time=clock.now(), transcript=transcript[:1000])
    event.agent, event.cwd = name_of(payload, "agentId"), text_of(payload, "cwd")[:1000]
    seen, arguments = Seen(session), part_of(payload, "toolArgs")
    event.id = calls.call_id(arguments, payload.get("timestamp", event.time))
    _note_who_attends(hook, event, seen)
    if hook in ("prompt", "stop"):
        event.pressure = _pressure(transcript)
    if hook == "pre-tool":
        _decode_start(event, payload)
    elif hook in ("post-tool", "tool-failure"):
        _decode_call(event, payload, failed=hook == "tool-failure")
    elif hook == "prompt":
        _decode_prompt(event, text_of(payload, "prompt"))
    elif hook == "stop":
        _decode_stop(event, transcript, payload.get("timestamp"), seen)
    elif hook == "session-start":
        event.fresh = payload.get("source") != "resume"
        event.resumes = "" if event.fresh else "resume"
    if event.typed is None:
        _note_compaction(hook, event, seen)
    return event


def _session_and_transcript(payload: dict[str, Any]) -> tuple[str, str]:
    session = name_of(payload, "parentAgentId") or name_of(payload, "sessionId") or "unknown"
    return session, text_of(payload, "transcriptPath") or os.path.join(home(), "session-state", session, "events.jsonl")


def _pressure(transcript: str) -> int:
    last = window.tail_of(transcript).rpartition(b'"session.usage_record"')[2].partition(b"\n")[0]
    return window.percent(window.number(last, "inputTokens"), window.number(last, "maxPromptTokens"))


def _decode_start(event: Event, payload: dict[str, Any]) -> None:
    tool, arguments = name_of(payload, "toolName").lower(), part_of(payload, "toolArgs")
    if tool in calls.SHELLS and text_of(arguments, "command"):
        event.kind, event.arguments, event.tool = "start", arguments, tool
    elif tool in calls.READERS:
        note_read(event, arguments, "path", "file_path")
    elif tool in calls.EDITORS:
        event.edits = calls.TOOLS.edits(arguments or {"patch": payload.get("toolArgs")})


def _decode_call(event: Event, payload: dict[str, Any], failed: bool) -> None:
    tool, arguments, result = name_of(payload, "toolName"), part_of(payload, "toolArgs"), part_of(payload, "toolResult")
    failed = failed or result.get("resultType", "success") != "success"
    text = text_of(payload, "error") or text_of(result, "textResultForLlm")
    calls.fill_call(event, tool, arguments, failed, text, Running(event.session))
    if tool == "sql" and not failed and "todos" in text_of(arguments, "query").lower():
        from self_improve.hosts.copilot import todos

        event.plan = todos.plan_beside(event.transcript)


def _decode_prompt(event: Event, prompt: str) -> None:
    from self_improve.hosts.prompts import owners_words, typed_command

    event.kind = "prompt"
    if event.agent:
        return
    event.text = owners_words(prompt)
    if (typed := typed_command(_as_typed(prompt))) is not None:
        event.typed = typed


def _decode_stop(event: Event, transcript: str, timestamp: object, seen: Seen) -> None:
    """Fetches the main agent's reply from the transcript, if a hook has a use for it."""
    is_wanted = seen.open("asked") or seen.open("evaluating") or event.pressure >= window.CROWDED
    if (is_wanted or seen.all("requested")) and not event.agent:
        event.kind, event.text = "answer", _last_message(transcript, timestamp)


def _as_typed(prompt: str) -> str:
    """The hook gets a skill's whole text in place of its slash command, and the arguments at the end of that."""
    if not prompt.startswith('The user explicitly invoked the "/self-improve" skill'):
        return prompt
    _, found, arguments = prompt.rpartition("</skill-context>")[0].partition("\nARGUMENTS:")
    return f"/self-improve {arguments if found else ''}"


def _note_who_attends(hook: Hook, event: Event, seen: Seen) -> None:
    if hook == "session-start" or not seen.all("mode"):
        seen.add("mode", _mode())
    known = seen.all("mode")[-1]
    event.unattended = is_unattended(known == "headless")
    if known == "unknown" and os.environ.get("SELF_IMPROVE_ATTENDED") != "1":
        event.audience = "script"


def _mode() -> str:
    """Neither a payload nor the environment says whether it runs with `-p`, so its command line has to."""
    from self_improve.hosts import processes

    for _, words in processes.ancestors():
        if any(os.path.basename(word) == "copilot" or "@github/copilot" in word for word in words[:2]):
            return "headless" if any(word.partition("=")[0] in ("-p", "--prompt") for word in words) else "interactive"
    return "unknown"


def _note_compaction(hook: Hook, event: Event, seen: Seen) -> None:
    """It drops the brief, and no session start follows. So the next hook that reaches the model brings the brief."""
    if hook == "precompact" and not event.agent:
        seen.add("compacted")
    is_heard = not event.agent and hook in ("session-start", "prompt", "post-tool", "tool-failure")
    compactions, is_due = len(seen.all("compacted")), seen.open("compacted")
    if not (is_heard and (is_due or (compactions and hook == "session-start"))):
        return
    # When a session is resumed, its start and its first prompt run side by side, in either order.
    if claims.is_taken(event.session, f"brief {compactions}", str(os.getpid())):
        if hook == "session-start":
            event.has_brief = True
    elif is_due:
        seen.add("rebriefed")
        event.fresh, event.resumes, event.wants_brief, event.pressure = True, "compact", hook != "session-start", 0


def _last_message(transcript: str, moment: object) -> str:
    """The host writes in batches. Once this hook's own start is there, so is the message before it."""
    lines: list[bytes] = []
    for _ in range(30):
        lines = window.tail_of(transcript).split(b"\n")
        if any(b'"agentStop"' in line and str(moment).encode() in line for line in lines):
            break
        time.sleep(0.05)
    for line in reversed(lines[:-1]):
        if b'"user.message"' in line[:30]:
            break
        if b'"assistant.message"' in line[:30]:
            return text_of(part_of(codec.loads(line.decode("utf-8", "replace")), "data"), "content")
    return ""


def encode(hook: Hook, reply: Reply) -> str:
    context = f"{reply.brief}\n{reply.context}".strip()
    parts: dict[str, object] = {"additionalContext": context, "modifiedArgs": reply.arguments}
    if reply.answer or (reply.refusal and hook == "stop"):
        parts = {"decision": "block", "reason": reply.answer or reply.refusal}
    elif reason := reply.refusal or reply.question:
        parts = {"permissionDecision": "deny" if reply.refusal else "ask", "permissionDecisionReason": reason}
    # A line of progress, before the reply, is shown to the user alone.
    lines: list[object] = [{"type": "progress", "message": reply.notice}] if reply.notice else []
    lines += [{name: value for name, value in parts.items() if value}] if any(parts.values()) else []
    return "\n".join(map(codec.dumps, lines))
