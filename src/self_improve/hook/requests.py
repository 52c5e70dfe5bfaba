"""Notes what a prompt asks for and what the agent offers, and which files the user attaches, for the guards.

The notes on requests and offers have only terms from the guards themselves, so a private session may have them too.
"""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hook.lookup import current_index
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import redacted
from self_improve.text.language import requests


def note_prompt(prompt: str, among: list[str], seen: Seen) -> None:
    offered = seen.open("offered")
    found = requests.asked_for(prompt, among, offered[-1].split() if offered else None)
    seen.add("requested", " ".join(found))


def note_reply(reply: Event, checkout: str, seen: Seen) -> None:
    if among := current_index(checkout, reply).get("on request"):
        seen.add("offered", " ".join(requests.offers(reply.text, among)))


def note_attachments(prompt: Event, seen: Seen) -> None:
    for path in requests.attachments(prompt.text):
        seen.add("attached", redacted(path, 300))
