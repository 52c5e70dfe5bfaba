"""The hooks of a session that keeps nothing. It still gets the brief, the repairs, the guards and the slash command."""

from __future__ import annotations

from self_improve.events import clock
from self_improve.events.event import Event, Reply
from self_improve.hook import brief, pre_tool, repair_records, session_start
from self_improve.hook.lookup import current_index
from self_improve.hosts import table
from self_improve.store.state import guarded, open_sessions, private, turns
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Hook
    from self_improve.hosts.host import Host

_BEFORE_THE_HOOK = 5
"""Seconds. A transcript dates a prompt before its hook runs."""
_A_TURN = 900
"""Seconds for which a turn counts as going on, until a later hook tells. There may be none after a kill."""


def under_the_variable(hook: Hook, host: Host, session: str) -> None:
    """With SELF_IMPROVE_OFF, only the times are noted, so that they are never read from the transcript."""
    if not session:
        return
    now = clock.now()
    last_known = max((turn.time for turn in turns.of(session)), default=0)
    lead = 1 if hook == "session-start" else _BEFORE_THE_HOOK
    private.begin(session, min(now, max(now - lead, last_known + 0.001)), "variable")
    _note_for_forks(hook, host.name, session, now)
    if hook == "session-end" and private.cause(session) == "variable":
        private.end(session, now)


def handle(hook: Hook, event: Event, checkout: str) -> Reply | None:
    if event.typed is not None:
        return _of_the_slash_command(event, event.typed, checkout)
    if hook == "pre-tool":
        return pre_tool.answer(event, checkout, is_private=bool(event.is_private or private.cause(event.session)))
    if hook in ("post-tool", "tool-failure"):
        return Reply(repair_records.by_the_shell(event, checkout, is_private=True))
    if hook in ("prompt", "stop", "session-end") and private.cause(event.session):
        _note_the_time(hook, event)
    if hook == "prompt" and guarded.is_set("guarded"):
        _note_what_is_asked_for(event, checkout)
    if hook == "stop" and event.text and not event.agent and Seen(event.session).all("requested"):
        from self_improve.hook import requests

        requests.note_reply(event, checkout, Seen(event.session))
    if hook in ("session-start", "subagent-start") or event.wants_brief:
        reply = Reply()
        reply.brief = brief.whole(event, checkout)
        return session_start.with_a_prepared_shell(reply, event, checkout) if hook == "session-start" else reply
    return None


def _note_the_time(hook: Hook, event: Event) -> None:
    """Notes how far the private span has got, and ends it where the next conversation may have the same id."""
    _note_for_forks(hook, event.host, event.session, event.time)
    if hook == "session-end" and event.ends and table.named(event.host).reuses_session_ids:
        private.end(event.session, event.time)


def _note_for_forks(hook: Hook, host: str, session: str, now: float) -> None:
    began = min((turn.time for turn in turns.of(session)), default=now) - _BEFORE_THE_HOOK
    private.note_for_forks(host, session, began, now + _A_TURN if hook == "prompt" else now)


def _of_the_slash_command(event: Event, typed: str, checkout: str) -> Reply:
    from self_improve.hook import own_commands

    if typed.lower().split()[:1] == ["private"]:
        try:
            _make_private(event)
        except OSError as error:
            reply = Reply()
            reply.answer = f"This session is NOT private: {error.filename} cannot be written ({error.strerror})."
            return reply
    return own_commands.of_the_user(event, typed, checkout)


def _make_private(event: Event) -> None:
    """Makes a session private from its beginning, so that its earlier turns are not sent either."""
    began = 0.0
    if table.named(event.host).reuses_session_ids:
        began = min((turn.time for turn in turns.of(event.session)), default=event.time) - _BEFORE_THE_HOOK
    private.begin(event.session, began, "command")
    if not turns.of(event.session):
        turns.add(event.session, turns.Turn(event.time))  # Its forks have to know when it began.
    _note_for_forks("stop", event.host, event.session, event.time)
    open_sessions.drop(event.project, event.session)


def _note_what_is_asked_for(event: Event, checkout: str) -> None:
    """Notes which guarded steps a prompt asks for, in words of the guards themselves."""
    prompt = event.text or event.tool
    if prompt and (on_request := current_index(checkout, event).get("on request")):
        from self_improve.hook import requests

        requests.note_prompt(prompt, on_request, Seen(event.session))
