"""Prepares the agent's shell as a session begins, in a host that lets a hook do so."""

from __future__ import annotations

from self_improve.events.event import Event
from self_improve.hook import repair_records
from self_improve.hook.lookup import current_index
from self_improve.hosts import table
from self_improve.store.state.seen import Seen
from self_improve.text.repairs.kinds.table import PATTERNS, PROGRAMS

_OF_PATTERNS = "self-improve has set this zsh to pass on a pattern that matches nothing, as bash does."


def at_the_start(event: Event, checkout: str) -> str:
    """Returns what the agent is told."""
    host, index, seen = table.named(event.host), current_index(checkout, event), Seen(event.session)
    in_force = index.get("repairs") or {"all": [], "stopped": []}
    kinds = {repair["kind"] for repair in in_force["all"]}.difference(in_force["stopped"])
    repair_records.note_signs(index, event, seen)
    is_prepared = host.prepare_shell(event.session, checkout, PATTERNS in kinds, PROGRAMS in kinds)
    has_patterns = is_prepared and PATTERNS in kinds and host.machine().is_zsh
    if is_prepared and kinds:
        seen.add("prepared", PATTERNS if has_patterns else "")
    return _OF_PATTERNS if has_patterns and event.resumes != "resume" else ""
