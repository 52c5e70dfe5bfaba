"""Runs repairs and guards, writes the WAL, and notes where a command starts: a host may report only where it ends."""

from __future__ import annotations

import os
import sys

from self_improve.events.event import UNWAITED, Event, Reply
from self_improve.store.disk import places
from self_improve.store.state import faults, pending
from self_improve.text.shell import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ONLY_BEFORE_THE_CALL = ("arguments", "path_argument", "runs_elsewhere", "asks_nothing")


def handle(event: Event, checkout: str) -> Reply | None:
    reply = answer(event, checkout)
    if event.edits or event.path_argument:
        return reply
    command = ((reply and reply.arguments) or event.arguments or {}).get("command", "")
    for name in _ONLY_BEFORE_THE_CALL:
        vars(event).pop(name, None)
    pending.append(event)
    if prefilter.has(f" {command.lower()}", prefilter.OF_DESTRUCTION) and not (reply and reply.refusal):
        from self_improve.hook import write_ahead

        write_ahead.record(event, command, checkout)
    return reply


def answer(event: Event, checkout: str, is_private: bool = False) -> Reply | None:
    """A private session's calls are not recorded, so it cannot show a guard that a step came first."""
    arguments: dict[str, Any] = event.arguments or {}
    is_guarded = bool(arguments or event.edits) and not event.path_argument
    is_guarded = is_guarded and os.path.exists(places.state("guarded" if arguments else "guarded-edits"))
    may_be_repaired = arguments and UNWAITED not in sys.argv and (is_guarded or os.path.isdir(places.state("repairs")))
    if may_be_repaired and (reply := _repaired(event, arguments, checkout, is_private)):
        return reply
    if not is_guarded:
        return None
    from self_improve.hook import guard_lookup

    return guard_lookup.check(event, arguments, checkout, has_a_past=not is_private)


def _repaired(event: Event, arguments: dict[str, Any], checkout: str, is_private: bool) -> Reply | None:
    """A fault in a repair leaves the call as it is, and must not let it past the guards and the WAL."""
    from self_improve.hook import repair_lookup

    try:
        return repair_lookup.before_a_call(event, arguments, checkout, is_private)
    except Exception as error:
        faults.log("pre-tool", f"the call was not repaired: {type(error).__name__}: {error}")
        return None
