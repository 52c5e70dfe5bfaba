"""What the plugin's bridge sends, `{hook, event, ctx, settings}`, and what it gives back to OpenClaw."""

from __future__ import annotations

import os

from self_improve.events import clock, codec
from self_improve.events.event import GUARD, Event, Reply
from self_improve.hosts import context_window
from self_improve.hosts.fields import blocks_of, is_unattended, name_of, note_read, part_of, text_of, words_of
from self_improve.hosts.openclaw import calls
from self_improve.hosts.openclaw.chat import Chat
from self_improve.hosts.running_commands import Running
from self_improve.store.disk import places
from self_improve.store.state import guarded, repairs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Audience, Hook

DATABASE = "openclaw-agent.sqlite"
_OWN_SCREENS = ("webchat", "tui", "cli")
_NOT_TYPED_BY_A_PERSON = frozenset(("subagent", "cron", "hook", "acp", "openai", "openresponses", "heartbeat"))
_LONGEST_QUESTION = 512
_KEEPS_THE_SESSION = ("shutdown", "restart", "compaction")


def home() -> str:
    profile = os.environ.get("OPENCLAW_PROFILE", "")
    name = ".openclaw" if profile in ("", "default") else f".openclaw-{profile}"
    usual = os.path.join(os.environ.get("OPENCLAW_HOME") or places.home(), name)
    return os.path.abspath(os.path.expanduser(os.environ.get("OPENCLAW_STATE_DIR") or usual))


def is_typed_by_a_person(key: str) -> bool:
    return _NOT_TYPED_BY_A_PERSON.isdisjoint(word.partition("-")[0] for word in key.split(":")[2:])


def is_second_copy(hook: Hook, payload: dict[str, Any], named: str) -> bool:
    return False


def _key(context: dict[str, Any]) -> str:
    return text_of(context, "requesterSessionKey") or text_of(context, "sessionKey") or text_of(context, "sessionId")


def _lineage(key: str) -> list[tuple[str, Chat]]:
    """The chat, then the ones that started it."""
    found = [(key, Chat(key))]
    while found[-1][1].parent and len(found) < 8:
        found.append((found[-1][1].parent, Chat(found[-1][1].parent)))
    return found


def directory(payload: dict[str, Any]) -> str:
    """Most events do not name the workspace."""
    context = part_of(payload, "ctx")
    known = (chat.workspace for _, chat in _lineage(_key(context)))
    found = text_of(context, "workspaceDir") or next(filter(None, known), text_of(part_of(payload, "event"), "cwd"))
    found = found or os.environ.get("OPENCLAW_WORKSPACE_DIR") or os.path.join(home(), "workspace")
    if "workspaceDir" in context:
        places.note_agent_workspace(found)
    return found


def decode(hook: Hook, payload: dict[str, Any]) -> Event:
    sent, context = part_of(payload, "event"), part_of(payload, "ctx")
    event = Event(kind="mark", host="openclaw", time=clock.now(), unattended=is_unattended(False))
    event.id = name_of(sent, "toolCallId") or f"{hook}-{event.time}-{os.getpid()}"
    if _is_incognito(context):
        event.is_private = True
    if payload.get("hook") == "command":
        return _typed(event, payload)
    is_owners = _place(hook, event, payload)
    if hook == "prompt" and is_owners:
        _decode_prompt(event, sent)
    elif hook == "stop" and not event.agent:
        event.kind, event.text = "answer", _last_reply(sent)
    elif hook == "subagent-start":
        child = Chat(text_of(sent, "childSessionKey"))
        child.parent = _key(context)
        child.save()
    else:
        _decode_call(hook, event, sent)
        if event.arguments:
            place = text_of(event.arguments, "host") or text_of(part_of(payload, "settings"), "execHost")
            event.runs_elsewhere = place in ("sandbox", "node") or bool(part_of(payload, "settings").get("sandboxed"))
    return event


def _is_incognito(context: dict[str, Any]) -> bool:
    keys = [text_of(context, "sessionKey"), *dict(_lineage(_key(context)))]
    return any(":incognito-" in key.lower() for key in keys)


def _decode_prompt(event: Event, sent: dict[str, Any]) -> None:
    from self_improve.hosts.prompts import owners_words

    words = text_of(sent, "currentUserMessage" if "currentUserMessage" in sent else "prompt")
    event.kind, event.text = "prompt", owners_words(words)


def _last_reply(sent: dict[str, Any]) -> str:
    messages = blocks_of(sent.get("messages"))
    if messages and messages[-1].get("role") == "assistant":
        return words_of(messages[-1].get("content"))
    return ""


def _decode_call(hook: Hook, event: Event, sent: dict[str, Any]) -> None:
    """Fills in a call's start or its end. A script is left out, since the calls inside it have hooks of their own."""
    tool, arguments = name_of(sent, "toolName"), part_of(sent, "params") or part_of(sent, "args")
    if calls.is_script(tool, arguments):
        return
    if hook == "pre-tool":
        if tool in calls.SHELLS and text_of(arguments, "command"):
            event.kind, event.arguments = "start", arguments
            event.cwd = os.path.normpath(os.path.join(event.cwd, text_of(arguments, "workdir")))[:1000]
        elif tool == "read":
            note_read(event, arguments, "path", "file_path")
        elif tool in calls.EDITORS:
            event.edits = calls.TOOLS.edits(arguments)
    elif hook in ("post-tool", "tool-failure"):
        result = part_of(sent, "result") or {"content": text_of(sent, "error")}
        failed = bool(sent.get("isError") or sent.get("error"))
        calls.fill_call(event, tool, arguments, result, failed, Running(event.session))


def _typed(event: Event, payload: dict[str, Any]) -> Event:
    """Our slash command. It is no turn, so it changes nothing about the chat."""
    from self_improve.hosts.prompts import typed_command

    context = part_of(payload, "ctx")
    chat = Chat(_key(context))
    _note_the_owner(chat, context)
    event.audience = _audience(_key(context), chat, context, part_of(payload, "settings"))[0]
    host_session = name_of(context, "sessionId")
    event.session = (chat.session if chat.session.startswith(host_session) else host_session) or "unknown"
    event.typed = typed_command(f"/self-improve {text_of(part_of(payload, 'event'), 'args')}")
    return event


def _place(hook: Hook, event: Event, payload: dict[str, Any]) -> bool:
    """Gives the event its session and its audience. Returns whether the turn's words are the owner's."""
    context, sent = part_of(payload, "ctx"), part_of(payload, "event")
    lineage = _lineage(_key(context))
    (own_key, own), (key, chat) = lineage[0], lineage[-1]
    own.workspace = text_of(context, "workspaceDir") or own.workspace
    is_owners = hook == "prompt" and own is chat and _begin_turn(key, chat, payload)
    _note_the_owner(chat, part_of(context, "requester"))
    # A heartbeat runs in the main chat, and would keep its session open for ever. Its reply may be posted anywhere.
    run = text_of(context, "runId")
    timeline = Chat(f"{key} scheduled") if run and run == chat.scheduled_run else chat
    host_session = name_of(context, "sessionId") if own is chat else ""
    host_session = host_session or timeline.session.partition(".")[0] or "unknown"
    if hook == "session-end":
        event.ends = own is chat and sent.get("reason") not in _KEEPS_THE_SESSION
        timeline.is_reset |= event.ends
    else:
        timeline.go_on(host_session if timeline is chat else f"{host_session}:scheduled", event.time)
    event.session, event.audience = timeline.session or host_session, timeline.audience
    event.agent = name_of({"key": own_key.rpartition(":")[2]}, "key") if ":subagent:" in own_key else ""
    event.cwd = (own.workspace or chat.workspace or text_of(sent, "cwd"))[:1000]
    event.wants_brief = hook == "prompt"  # The system prompt is built anew for each turn.
    if not event.agent:
        _follow_the_context(hook, event, timeline, payload)
    for changed in {own, chat, timeline}:
        changed.save()
    return is_owners


def _begin_turn(key: str, chat: Chat, payload: dict[str, Any]) -> bool:
    """Returns whether its words are the owner's."""
    context = part_of(payload, "ctx")
    if text_of(context, "trigger") in ("", "user", "manual"):
        chat.scheduled_run = ""
        chat.audience, is_owners = _audience(key, chat, context, part_of(payload, "settings"))
        return is_owners
    chat.scheduled_run = text_of(context, "runId")
    if not chat.scheduled_run:
        chat.audience = "others"
    return False


def _note_the_owner(chat: Chat, requester: dict[str, Any]) -> None:
    if "senderId" not in requester:
        return
    if requester.get("senderIsOwner") is True:
        chat.owner = _sender(requester)
    elif chat.owner == _sender(requester):
        chat.owner = ""


def _follow_the_context(hook: Hook, event: Event, chat: Chat, payload: dict[str, Any]) -> None:
    if hook == "precompact":
        chat.is_compacted, chat.pressure = True, 0
    elif hook == "stop":
        usage = part_of(next(iter(blocks_of(part_of(payload, "event").get("messages"))[-1:]), {}), "usage")
        used = sum(tokens for tokens in map(usage.get, ("input", "cacheRead", "cacheWrite")) if isinstance(tokens, int))
        chat.pressure = context_window.percent(used, part_of(payload, "ctx").get("contextTokenBudget"))
    elif hook == "prompt":
        is_restarted = chat.is_briefed and chat.process != os.getppid()
        event.resumes = "compact" if chat.is_compacted else "restart" if is_restarted else ""
        event.fresh = not chat.is_briefed or chat.is_compacted
        if not chat.is_briefed:
            chat.pressure = 0
        chat.is_briefed, chat.is_compacted, chat.process = True, False, os.getppid()
    event.pressure = chat.pressure


def _sender(context: dict[str, Any]) -> str:
    return f"{text_of(context, 'channel')}:{context.get('senderId')}".lower()


def _audience(key: str, chat: Chat, context: dict[str, Any], settings: dict[str, Any]) -> tuple[Audience, bool]:
    """Who reads the reply, and whether the owner wrote the prompt. The host does not say, so its settings have to."""
    channel, sender = text_of(context, "channel"), str(context.get("senderId") or "")
    is_shared_main = settings.get("groupScope") == "main" and sender and str(context.get("chatId")) != sender
    is_group = bool(is_shared_main) or not {"group", "channel"}.isdisjoint(key.split(":")[3:])
    is_relayed = text_of(part_of(context, "inputProvenance"), "kind") not in ("", "external_user")
    if is_relayed or not is_typed_by_a_person(key):  # It goes on where the last person left off.
        return "script" if chat.audience != "others" and not is_group else "others", False
    listed = settings.get("owners")
    owners = {chat.owner, *(str(owner).lower() for owner in (listed if isinstance(listed, list) else ()))}
    is_local = channel in _OWN_SCREENS or not (channel or sender)
    is_owner = is_local or (bool(sender) and not owners.isdisjoint((_sender(context), sender.lower())))
    if is_group or not is_owner:
        return "others", is_owner
    return "" if channel or os.environ.get("SELF_IMPROVE_ATTENDED") == "1" else "script", True


def encode(hook: Hook, reply: Reply) -> str:
    parts: dict[str, object] = {"note": reply.for_the_model, "params": reply.arguments}
    if reply.answer:
        parts = {"text": reply.answer}
    elif reply.refusal:
        parts = {"block": True, "blockReason": reply.refusal}
    elif reply.question:
        asked = {"title": GUARD, "description": reply.question[:_LONGEST_QUESTION]}
        parts = {"requireApproval": asked | {"allowedDecisions": ["allow-once", "deny"]}}
    elif hook == "prompt":
        around = Reply(reply.context, reply.notice).for_the_model
        parts = {"appendSystemContext": reply.brief, "prependContext": around}
        parts |= {"guardsEdits": guarded.is_set("guarded-edits"), "repairs": repairs.may_be_on()}
    return codec.dumps({name: value for name, value in parts.items() if value}) if any(parts.values()) else ""
