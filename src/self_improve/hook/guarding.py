"""Finds the guards that a call or a turn may concern, and only then imports what it takes to be sure."""

from __future__ import annotations

from self_improve.hook.lookup import current_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event, Reply


def check(event: Event, arguments: dict[str, Any], checkout: str, has_a_past: bool = True) -> Reply | None:
    """`arguments` are a command's. A session whose calls are not recorded cannot show that a step came first."""
    command = arguments.get("command", "")
    approved, checks = current_index(checkout, event).get_all(["guards", "checks"])
    text = command or "\n".join(f"{event.cwd}/{path}\n{new}" for path, new, _ in event.edits)
    concerned = [
        it for it in checks or () if any(_has(text, sign) for sign in it["signs" if command else "edit signs"])
    ]
    if concerned:
        from self_improve.hook import checking

        if reply := checking.before_a_call(event, command, concerned, checkout, has_a_past):
            return reply
    if concerned := [it for it in approved or () if it["bad"]["start"][0] in command]:
        from self_improve.hook import known_failures

        return known_failures.before_a_call(event, arguments, concerned, checkout)
    return None


def at_the_end(event: Event, checkout: str) -> Reply | None:
    concerned = [it for it in current_index(checkout, event).get("checks") or () if it["ends turns"]]
    if not concerned:
        return None
    from self_improve.hook import checking

    return checking.at_the_end(event, concerned, checkout)


def _has(text: str, sign: str) -> bool:
    """See `checks.keywords`."""
    if not sign.startswith("^"):
        return sign in text
    return any(not before[-1:].isalnum() for before in text.split(sign[1:])[:-1])
