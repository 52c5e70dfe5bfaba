"""Runs the guards, writes the WAL, and notes where a command starts: a host may report only where it ends."""

import os

from self_improve.events.event import Event, Reply
from self_improve.store.disk import places
from self_improve.store.state import pending
from self_improve.text.shell import prefilter


def handle(event: Event, checkout: str) -> Reply | None:
    arguments, reply = vars(event).pop("arguments", {}), None
    if (arguments or event.edits) and os.path.exists(places.state("guarded" if arguments else "guarded-edits")):
        from self_improve.hook import guard_lookup

        reply = guard_lookup.check(event, arguments, checkout)
    if event.edits:
        return reply
    pending.append(event)
    command = arguments.get("command", "")
    if prefilter.has(f" {command.lower()}", prefilter.OF_DESTRUCTION) and not (reply and reply.refusal):
        from self_improve.hook import write_ahead

        write_ahead.record(event, command, checkout)
    return reply
