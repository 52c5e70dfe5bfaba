"""The ledger's proposals, and its journal of changes."""

from __future__ import annotations

import sqlite3
from dataclasses import asdict
from typing import Any

from self_improve.events import codec
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Change, Guard, LineFinding, LineGuard, Proposal, ProposalKind


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def proposals(self) -> dict[str, Proposal]:
        rows = self._sql("SELECT id, data FROM proposals ORDER BY rowid")
        return {name: _proposal(codec.loads(data)) for name, data in rows}

    def proposal(self, name: str) -> Proposal | None:
        row = self._sql("SELECT data FROM proposals WHERE id = ?", (name,)).fetchone()
        return _proposal(codec.loads(row[0])) if row else None

    def waiting(self, project: str) -> list[Proposal]:
        return [
            proposal
            for proposal in self.proposals().values()
            if proposal.status == "waiting" and proposal.project in ("", project)
        ]

    def changes(self) -> list[Change]:
        """The oldest first."""
        return [_change(data) for (data,) in self._sql("SELECT data FROM changes ORDER BY rowid")]

    def in_force(self, *kinds: ProposalKind) -> list[Change]:
        query = f"""SELECT data FROM changes WHERE json_extract(data, '$.state') = 'applied'
                    AND json_extract(data, '$.proposal.kind') IN ({", ".join("?" * len(kinds))}) ORDER BY rowid"""
        return [_change(data) for (data,) in self._sql(query, kinds)]

    def save(self, item: Proposal | Change) -> None:
        query = f"INSERT INTO {_table(item)} VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET data = excluded.data"
        self._sql(query + " WHERE data != excluded.data", (item.id, codec.dumps(asdict(item))))

    def drop(self, item: Proposal | Change) -> None:
        self._sql(f"DELETE FROM {_table(item)} WHERE id = ?", (item.id,))


def _table(item: Proposal | Change) -> str:
    return "proposals" if isinstance(item, Proposal) else "changes"


def _change(data: str) -> Change:
    fields = codec.loads(data)
    return Change(**fields | {"proposal": _proposal(fields["proposal"])})


def _proposal(fields: dict[str, Any]) -> Proposal:
    if fields.get("guard"):
        fields["guard"] = Guard(**fields["guard"])
    if fields.get("finding"):
        fields["finding"] = LineFinding(**fields["finding"])
    fields["lines"] = [LineGuard(**line) for line in fields.get("lines", ())]
    return Proposal(edit=Edit(**fields.pop("edit")), **fields)
