"""What every hook does: read the payload, find the project, run the handler, print the reply."""

from __future__ import annotations

import os
import sys

from self_improve.events import codec
from self_improve.events.event import EDITS, READS, REMINDER, UNWAITED, Event, Reply
from self_improve.hosts import table
from self_improve.store.disk import places
from self_improve.store.state import faults, switch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Hook
    from self_improve.hosts.host import Host

PAYLOAD_LIMIT = 16 << 20
DEEPEST = 100
_BOUNDARIES = ("session-start", "prompt", "stop", "session-end")
_TOO_DEEP = f"the payload is nested over {DEEPEST} deep; this one event was skipped"


def run(hook: Hook, arguments: list[str]) -> None:
    raw, is_off = _read_input(), switch.is_off_by_variable()
    if switch.is_turned_off(switch.EVERYWHERE) or (is_off and hook not in _BOUNDARIES):
        return
    named, payload = _host(hook, arguments), _parse(hook, raw)
    wired_for, is_unwaited = table.named(named), UNWAITED in arguments
    if is_unwaited and wired_for.is_handled_by_a_gate(hook, payload, raw):
        return
    host = table.sender(wired_for, payload)
    if is_off:
        from self_improve.hook import private_session

        private_session.under_the_variable(hook, host, host.transcribed_session(payload))
    elif host.is_from_a_stranger(payload):
        faults.note_fired("prompt", faults.STRANGER)
    elif decoded := _decode(hook, host, payload, named):
        event, checkout = decoded
        _answer(hook, host, payload, event, checkout, is_gated=is_unwaited or READS in arguments)


def _decode(hook: Hook, host: Host, payload: dict[str, Any], named: str) -> tuple[Event, str] | None:
    """The payload's event and its checkout, unless we are off there or another of our hook lines has the event."""
    directory = host.wire.directory(payload)
    if not os.path.isdir(directory):
        faults.log(hook, f"the session's directory {directory} no longer exists")
    checkout = places.find_checkout(directory)
    project = places.main_checkout(checkout)
    if switch.cause(project, checkout) or host.wire.is_second_copy(hook, payload, named):
        return None
    event = host.wire.decode(hook, payload)
    if event.cwd not in ("", checkout) and switch.cause(project, event.cwd):
        return None
    event.project = project
    return event, checkout


def _answer(hook: Hook, host: Host, payload: dict[str, Any], event: Event, checkout: str, is_gated: bool) -> None:
    """Runs the event's handler, and prints its reply."""
    faults.note_fired(hook, host.name)
    if _is_private(hook, event) or _reaches_where_we_are_off(event):
        from self_improve.hook import private_session

        _print(hook, host, private_session.handle(hook, event, checkout))
        return
    if _may_begin_or_end_a_turn(hook, event):
        from self_improve.hook import consent

        consent.settle(hook, payload, event, checkout)
        if switch.cause(event.project, checkout):  # It was just found to be a project that is off, in a new folder.
            return
    reply = _handle(hook, event, checkout)
    if reply and _print(hook, host, reply):
        _note_cost(hook, event, reply)
    _mind_the_transcript(hook, event, is_gated and os.environ.get(host.session_variable) == event.session)


def _may_begin_or_end_a_turn(hook: Hook, event: Event) -> bool:
    return hook in ("prompt", "session-end") or event.outcome == "failure" or bool(event.output)


def _is_private(hook: Hook, event: Event) -> bool:
    """Whether the session is private, or is being made so."""
    if os.path.isdir(places.state("private")):  # Most users never have a private session, and are spared the import.
        from self_improve.store.state import private

        cause = private.cause(event.session)
        if cause == "command":
            return True
        if cause == "variable" and hook in _BOUNDARIES:  # It was killed, and has been resumed without the variable.
            private.end(event.session, event.time)
    return event.is_private or (event.typed or "").lower().split()[:1] == ["private"]


def _reaches_where_we_are_off(event: Event) -> bool:
    if event.kind not in ("start", "call") or not switch.was_ever_used():
        return False
    from self_improve.text.shell import reach

    call = event.but(action="shell", text=event.arguments.get("command", "")[:20_000]) if event.arguments else event
    return bool(switch.cause(event.project, *reach.of_a_call(call)))


def _print(hook: Hook, host: Host, reply: Reply | None) -> bool:
    """Prints a reply in the host's form, and returns whether there was anything to say."""
    text = host.wire.encode(hook, reply) if reply else ""
    if text:
        sys.stdout.write(text + "\n")
        sys.stdout.flush()
    return bool(text)


def _mind_the_transcript(hook: Hook, event: Event, has_a_gate: bool) -> None:
    is_on = os.path.isfile(places.state("transcribed", event.session))
    if not (is_on or (has_a_gate and hook == "post-tool")):
        return
    from self_improve.hook import transcript_watch

    if not is_on:
        transcript_watch.begin(event)
    elif hook in ("session-start", "session-end"):  # When it is resumed, the host may keep no transcript.
        transcript_watch.end(event.session)
    else:
        transcript_watch.reconsider(event.session)


def _note_cost(hook: Hook, event: Event, reply: Reply) -> None:
    """Notes the bytes that a reply adds to the context. A brief in each turn's system prompt counts only once."""
    from self_improve.store.state.seen import Seen

    brief = reply.brief if event.fresh or hook == "session-start" else ""
    size = len(f"{brief}{reply.context}{reply.refusal}".encode(errors="replace"))
    if size:
        Seen(event.session).add("cost", f"{event.time} {hook} {size}")


def _handle(hook: Hook, event: Event, checkout: str) -> Reply | None:
    opening = None
    if vars(event).pop("wants_brief", False):
        from self_improve.hook import brief

        opening = brief.for_a_turn(event, checkout)
    name = "tool_result" if hook in ("post-tool", "tool-failure") else hook.replace("-", "_")
    reply: Reply | None = __import__(f"self_improve.hook.{name}", fromlist=["handle"]).handle(event, checkout)
    if opening:
        reply = reply or Reply()
        reply.brief, reply.context = opening.brief, f"{opening.context}\n{reply.context}".strip()
    return reply


def _read_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    raw = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    while len(raw) > PAYLOAD_LIMIT and sys.stdin.buffer.read(1 << 20):
        pass  # A host that cannot finish writing reports a broken pipe to the user.
    return raw


def _host(hook: Hook, arguments: list[str]) -> str:
    """The host that the hook's line names."""
    words = []
    for argument in arguments:
        if argument not in (UNWAITED, EDITS, READS, REMINDER):
            words += argument.split("=", 1)
    host = table.DEFAULT
    if "--host" in words[:-1]:
        at = words.index("--host")
        host, words = words[at + 1], words[:at] + words[at + 2 :]
    if words:
        faults.log(hook, f"ignored unknown arguments {words}; run `self-improve-hook install` to rewrite the hook line")
    return host


def _parse(hook: Hook, raw: bytes) -> dict[str, Any]:
    if not raw.strip():
        raise ValueError("the payload is empty; a host sends a JSON object on standard input")
    if len(raw) > PAYLOAD_LIMIT:
        raise ValueError(f"the payload is over {PAYLOAD_LIMIT >> 20} MB; this one event was skipped")
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        faults.log(hook, "the payload is not UTF-8; the bad bytes were replaced")
        text = raw.decode("utf-8", "replace")
    try:
        payload = codec.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError as error:
        raise ValueError(f"the payload is not whole JSON ({error}); this one event was skipped") from None
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object; this one event was skipped")
    if _is_too_deep(payload):
        raise ValueError(_TOO_DEEP)
    return payload


def _is_too_deep(payload: dict[str, Any]) -> bool:
    level: list[Any] = [payload]
    for _ in range(DEEPEST):
        inside: list[Any] = []
        for container in level:
            inside += container.values() if isinstance(container, dict) else container
        level = [value for value in inside if isinstance(value, (dict, list))]
        if not level:
            return False
    return True
