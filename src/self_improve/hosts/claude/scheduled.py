"""A prompt that the agent has scheduled comes to the hook as if the user had typed it."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.hosts.fields import blocks_of, part_of, text_of
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ALL = "scheduled prompts"
"""A schedule can outlive its session."""


def note(payload: dict[str, Any]) -> None:
    """Of the call that makes a schedule, or of a turn's end, which lists them."""
    seen = Seen(_ALL)
    for job in (part_of(payload, "tool_input"), *blocks_of(payload.get("session_crons"))):
        if text_of(job, "prompt") and _name(job) not in seen.all("scheduled"):
            seen.add("scheduled", _name(job))


def is_one(payload: dict[str, Any]) -> bool:
    return _name(payload) in Seen(_ALL).all("scheduled")


def _name(record: dict[str, Any]) -> str:
    return digest(text_of(record, "prompt").strip()[:500])
