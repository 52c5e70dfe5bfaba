"""Settles, when a turn begins, which models may read it and through which accounts."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hook.lookup import current_index
from self_improve.hosts import table
from self_improve.store.state import turns
from self_improve.store.state.turns import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Hook

_OUT_OF_REACH = (
    "The judge cannot reach this session's login, which the host keeps from its hooks or takes from the project. "
    "`self-improve-hook install --judge` adds the mod that asks from inside a session."
)


def settle(hook: Hook, payload: dict[str, Any], event: Event, checkout: str) -> None:
    """A failure begins a turn only where no prompt's hook has."""
    if hook == "session-end":
        if event.ends and not event.agent and _is_under_way(event):
            turns.add(event.session, Turn(event.time))
    elif (hook == "prompt" and not event.agent) or not _is_under_way(event):
        turns.add(event.session, _turn(payload, event, checkout))


def _is_under_way(event: Event) -> bool:
    return any(turn.prompt for turn in turns.of(event.session)[-1:])


def _turn(payload: dict[str, Any], event: Event, checkout: str) -> Turn:
    from self_improve.hosts import logins  # Most failures come in a turn that is settled.

    host, settings = table.named(event.host), current_index(checkout, event).get("settings")
    own = host.login().of_a_session(payload, event) if host.can_judge else ""

    def login_for(backend: str) -> str:
        if backend == host.name:
            return own
        return logins.current(backend) if backend and not logins.lacks_a_key(backend) else ""

    judge, evaluator = login_for(settings["judge"]), login_for(settings["evaluator"])
    if judge and not event.unattended and not host.has_its_mod() and not logins.is_within_reach(judge):
        from self_improve.store.state import notices

        notices.put(notices.JUDGE + host.name, _OUT_OF_REACH)
    return Turn(event.time, turns.sign_of(event.text if event.kind == "prompt" else ""), own, judge, evaluator)
