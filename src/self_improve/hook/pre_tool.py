"""Notes where a command starts, since the host reports only the directory that it ends in. And runs the guards."""

import os

from self_improve.events.event import Event, Reply
from self_improve.store import pending, places


def handle(event: Event, checkout: str) -> Reply | None:
    arguments, reply = vars(event).pop("arguments", {}), None
    if arguments and os.path.exists(places.state("guarded")):
        from self_improve.hook import guarding

        reply = guarding.check(event, arguments, checkout)
    pending.append(event)
    return reply
