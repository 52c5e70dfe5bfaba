"""Finds the guards that a call or a turn may concern. It stops or corrects a command that is known to fail."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import GUARD, Event, Reply
from self_improve.hook.lookup import current_index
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


def check(event: Event, arguments: dict[str, Any], checkout: str) -> Reply | None:
    """`arguments` are a command's."""
    command = arguments.get("command", "")
    approved, checks = current_index(checkout, event).get_all(["guards", "checks"])
    text = command or "\n".join(f"{event.cwd}/{path}\n{new}" for path, new, _ in event.edits)
    concerned = [
        it for it in checks or () if any(_has(text, sign) for sign in it["signs" if command else "edit signs"])
    ]
    if concerned:
        from self_improve.hook import checking

        if reply := checking.before_a_call(event, command, concerned, checkout):
            return reply
    return _against_a_failure(event, arguments, approved or [], checkout) if command else None


def at_the_end(event: Event, checkout: str) -> Reply | None:
    concerned = [it for it in current_index(checkout, event).get("checks") or () if it["ends turns"]]
    if not concerned:
        return None
    from self_improve.hook import checking

    return checking.at_the_end(event, concerned, checkout)


def _has(text: str, sign: str) -> bool:
    """See `checks.signs`."""
    if not sign.startswith("^"):
        return sign in text
    return any(not before[-1:].isalnum() for before in text.split(sign[1:])[:-1])


def _against_a_failure(event: Event, arguments: dict[str, Any], approved: list[Any], checkout: str) -> Reply | None:
    command = arguments["command"]
    guards = [guard for guard in approved if guard["bad"]["start"][0] in command]
    steps = invocations(command) if guards and len(command) < _LONGEST else []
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
