"""Finishes what a killed session left, and gives the brief and the place to go on from."""

import os

from self_improve.events.event import Event, Reply
from self_improve.hook import brief, released_lines
from self_improve.store.disk import places
from self_improve.store.state.seen import Seen


def handle(event: Event, checkout: str) -> Reply:
    if event.host == "claude":
        released_lines.renew_if_due()
        _note_how_it_began(event)
    reply = Reply() if event.has_brief else brief.at_the_start(event, checkout)
    return with_a_prepared_shell(reply, event, checkout)


def _note_how_it_began(event: Event) -> None:
    """The transcript shows neither a fork nor a resume."""
    if event.is_a_fork:
        Seen(event.session).add("forked", f"{event.time} {event.transcript}")
    elif event.resumes == "resume":
        Seen(event.session).add("resumed", str(event.time))


def with_a_prepared_shell(reply: Reply, event: Event, checkout: str) -> Reply:
    """The brief comes first, since its index tells whether repairs are on."""
    if os.path.isdir(places.state("repairs")) or (event.resumes and event.host == "claude"):
        from self_improve.hook import prepared_shell

        reply.context = f"{reply.context}\n{prepared_shell.at_the_start(event, checkout)}".strip()
    return reply
