"""Stops or corrects a command that a lesson knows to fail."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import GUARD, Event, Reply
from self_improve.hosts import table
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import redacted
from self_improve.text.shell import trigger
from self_improve.text.shell.command import invocations
from self_improve.text.shell.paths import folder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST = 20_000


def before_a_call(event: Event, arguments: dict[str, Any], guards: list[Any], checkout: str) -> Reply | None:
    command = arguments["command"]
    steps = invocations(command) if len(command) < _LONGEST else []
    folder = folder_in(checkout, event.cwd)
    guard = next((it for it in guards if trigger.is_met(it["bad"], steps, folder)), None)
    if not guard:
        return None
    seen, name = Seen(event.session), digest(command)
    if name in seen.all("let-through"):
        return None
    from self_improve.text.shell import rewriting  # Slow to import, and a call that gets this far is rare.

    if not rewriting.is_bad(guard["bad"], command, folder):
        return None
    rewrites = guard["rewrite"] and table.named(event.host).can_rewrite
    corrected = rewriting.corrected(guard["bad"], command) if rewrites else None
    seen.note_shown([guard["name"]], event.time)
    if corrected:
        event.cue = "rewritten"
        seen.add("rewritten", f"{digest(redacted(corrected))} {name}")
        return Reply(
            f"{GUARD} corrected this command before it ran. {guard['line']}",
            arguments=arguments | {"command": corrected},
        )
    seen.add("let-through", name)
    return Reply(refusal=f"{GUARD} stopped this command. {guard['line']} If it is right after all, send it again.")
