"""The markers of reminders: for each agent of a session, the signs of the calls that may bring it one.

A sign is `FIRST|SECOND`, and a call has it if its text holds both parts. A marker has a line `SIGN|DUE` for each, where
DUE is the second from which it counts. The gate reads the markers too.
"""

from __future__ import annotations

from self_improve.store.disk import markers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event

EDITED = "edited:"
"""Stands in the text of an edit, so that a sign can be for edits alone."""


def _marker(event: Event) -> str:
    """The gate takes the name from the payload, so it has the ids as they are."""
    name = f"{event.session}.{event.agent}" if event.agent else event.session
    return places.state("reminders", name.replace(":", "-"))


def note(event: Event, signs: dict[str, float]) -> None:
    """Sets the signs of the event's agent, each with the time from which it counts."""
    lines = sorted(f"{sign}|{int(due)}" for sign, due in signs.items())
    if not lines:
        markers.remove(_marker(event))
    elif lines != markers.lines(_marker(event)):
        markers.replace(_marker(event), "".join(f"{line}\n" for line in lines))


def take(event: Event) -> bool:
    """Removes the signs of the event's agent. Of the hooks of calls that ran side by side, only one gets True."""
    return markers.remove(_marker(event))


def are_in(call: Event, checkout: str) -> bool:
    """Whether a call has one of its agent's signs."""
    noted = (line.rpartition("|") for line in markers.lines(_marker(call)))
    signs = [sign for sign, _, due in noted if (markers.number(due) or 0) <= call.time]
    return has_one(text_of(call, checkout), signs)


def text_of(call: Event, checkout: str) -> str:
    """A call and the folder that it ran in. The checkout's own path is left out, since every call has it."""
    text = f"{EDITED} {call.subject}" if call.action == "edit" else call.text
    return f" {text} {call.cwd}/".replace(f" {checkout}/", " /").replace("\\", "/")


def has_one(text: str, signs: list[str]) -> bool:
    return any(all(part in text for part in sign.split("|")) for sign in signs)
