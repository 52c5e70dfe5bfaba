"""Something valuable that nobody has acted on becomes a ticket."""

from __future__ import annotations

from collections.abc import Iterator

from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.excerpt import one_line, redacted

_IDLE_DAYS = 14


def scan(reflection: Reflection) -> Iterator[Proposal]:
    for known in reflection.live:
        entry = known.entry
        is_valued = entry.get("priority") in ("high", "critical") or len(known.sightings) >= 3
        is_a_win = entry.kind == "feature" or (not known.lessons and bool(entry.fix))
        if known.is_ours and is_valued and is_a_win and entry.status == "pending" and known.idle_days >= _IDLE_DAYS:
            summary = one_line(redacted(entry.summary), 160)
            line = f"- [ ] {reflection.project.name}: {summary} ({entry.id})"
            edit = Edit(str(reflection.note_file("NEXT_TICKET.md")), line, header="# Next tickets\n\n")
            yield reflection.proposal(
                "ticket", f"Not acted on for {known.idle_days} days: {summary}", [known], risk="low", edit=edit
            )
