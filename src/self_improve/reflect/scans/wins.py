"""Something valuable that nobody has acted on becomes a ticket."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from self_improve.recall.catalog import KnownEntry
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.excerpt import one_line, redacted

IDLE_DAYS = 14


def scan(reflection: Reflection) -> Iterator[Proposal]:
    for known in reflection.live:
        entry = known.entry
        is_valued = entry.get("priority") in ("high", "critical") or len(known.evidence) >= 3
        is_a_win = entry.kind == "feature" or (not known.evidence and bool(entry.fix))
        if known.is_ours and is_valued and is_a_win and entry.status == "pending" and known.idle_days >= IDLE_DAYS:
            yield ticket(reflection, [known], one_line(redacted(entry.summary), 160), known.idle_days)


def ticket(reflection: Reflection, about: list[KnownEntry], summary: str, days: int, **fields: Any) -> Proposal:
    line = f"- [ ] {reflection.project.name}: {summary}" + "".join(f" ({known.entry.id})" for known in about)
    edit = Edit(str(reflection.note_file("NEXT_TICKET.md")), line, header="# Next tickets\n\n")
    title = f"Not acted on for {days} days: {summary}"
    return reflection.proposal("ticket", title, about, risk="low", edit=edit, **fields)
