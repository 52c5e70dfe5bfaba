"""Runs the guards, writes the WAL, and notes where a command starts: a host may report only where it ends."""

import os

from self_improve.events.event import Event, Reply
from self_improve.store import pending, places

# Every command that `events.destructive` knows has one of these. The rest are spared its import.
MAY_DESTROY = (
    *(
        "rm ",
        "xargs",
        "unlink",
        "shred",
        "remove",
        "del ",
        "rd ",
        "delete",
        "of=",
        "mkfs",
        "reset",
        "push",
        "clean",
        "checkout",
    ),
    *("restore", "branch ", "drop", "clear", "filter-", "apply", "destroy", "pulumi", " rb ", "drain", "uninstall"),
    *("flush", "prune", "terminate", " down", "truncate"),
)


def handle(event: Event, checkout: str) -> Reply | None:
    arguments, reply = vars(event).pop("arguments", {}), None
    if arguments and os.path.exists(places.state("guarded")):
        from self_improve.hook import guarding

        reply = guarding.check(event, arguments, checkout)
    pending.append(event)
    command = arguments.get("command", "")
    if any(map(command.lower().__contains__, MAY_DESTROY)) and not (reply and reply.refusal):
        from self_improve.hook import write_ahead

        write_ahead.record(event, command, checkout)
    return reply
