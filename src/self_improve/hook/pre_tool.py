"""Runs the guards, writes the WAL, and notes where a command starts: a host may report only where it ends."""

import os

from self_improve.events import signs
from self_improve.events.event import Event, Reply
from self_improve.store import pending, places


def handle(event: Event, checkout: str) -> Reply | None:
    arguments, reply = vars(event).pop("arguments", {}), None
    if arguments and os.path.exists(places.state("guarded")):
        from self_improve.hook import guarding

        reply = guarding.check(event, arguments, checkout)
    pending.append(event)
    command = arguments.get("command", "")
    if signs.has(f" {command.lower()}", signs.OF_DESTRUCTION) and not (reply and reply.refusal):
        from self_improve.hook import write_ahead

        write_ahead.record(event, command, checkout)
    return reply
