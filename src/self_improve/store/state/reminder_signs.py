"""The markers of reminders: for each agent of a session, the signs of the calls that may bring it one.

A sign is a line `FIRST|SECOND`, and a call has it if its text holds both parts. The gate reads the markers too.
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


def note(event: Event, signs: list[str]) -> None:
    """Sets the signs of the event's agent."""
    if not signs:
        markers.remove(_marker(event))
    elif signs != markers.lines(_marker(event)):
        markers.replace(_marker(event), "".join(f"{sign}\n" for sign in signs))


def take(event: Event) -> bool:
    """Removes the signs of the event's agent. Of the hooks of calls that ran side by side, only one gets True."""
    return markers.remove(_marker(event))


def are_in(call: Event, checkout: str) -> bool:
    """Whether a call has one of its agent's signs."""
    return has_one(text_of(call, checkout), markers.lines(_marker(call)))


def text_of(call: Event, checkout: str) -> str:
    """A call and the folder that it ran in. The checkout's own path is left out, since every call has it."""
    text = f"{EDITED} {call.subject}" if call.action == "edit" else call.text
    return f"{text} {call.cwd}/".replace(checkout, "").replace("\\", "/")


def has_one(text: str, signs: list[str]) -> bool:
    return any(all(part in text for part in sign.split("|")) for sign in signs)
