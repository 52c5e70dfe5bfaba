"""Takes rows out of the ledger so that no byte of them stays in its file."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.text.stored_forms import Phrases

_NOT_PLAIN = (
    "events",
    "lessons",
    "proposals",
    "changes",
    "tombstones",
    "sessions",
    "unrendered",
    "hearings",
    "permits",
    "judged_before_consent",
    "spent",
)
"""These hold only ids and hashes, or their rows have a meaning that the caller has to mind."""


class Purge:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._sql = connection, connection.execute

    def projects(self) -> set[str]:
        """Every project that has had a session."""
        query = "SELECT data FROM events WHERE rowid IN (SELECT max(rowid) FROM events GROUP BY session)"
        return {codec.loads(data).get("project", "") for (data,) in self._sql(query)}

    def events(self, phrases: Phrases, named: set[tuple[str, str]]) -> list[Event]:
        """Those that hold a phrase, and those with one of these sessions and ids."""
        return [
            Event(**codec.loads(data))
            for session, name, data in self._sql("SELECT session, id, data FROM events")
            if (session, name) in named or phrases.are_in_record(data)
        ]

    def drop_events(self, events: list[Event]) -> None:
        """Their sessions are learned again."""
        for it in events:
            self._sql("DELETE FROM events WHERE id = ? AND kind = ? AND session = ?", (it.id, it.kind, it.session))
            self._sql("DELETE FROM rulings WHERE event = ? AND session = ?", (it.id, it.session))
        for session in {it.session for it in events}:
            self.learn_again(session)

    def learn_again(self, session: str) -> None:
        self._sql("DELETE FROM sightings WHERE session = ?", (session,))
        self._sql("UPDATE sessions SET learned_by = 0 WHERE session = ?", (session,))

    def learn_all_again(self) -> None:
        self._sql("UPDATE sessions SET learned_by = 0 WHERE kept_until IS NOT NULL")

    def rows(self, phrases: Phrases) -> Iterator[tuple[str, int]]:
        """The tables and numbers of all other rows that hold a phrase."""
        for table in (name for name in self._tables() if name not in _NOT_PLAIN):
            for number, *cells in self._sql(f"SELECT rowid, * FROM {table}").fetchall():
                # A verdict's subject starts with a word of ours.
                texts = (re.sub(r"^[a-z]+:", "", cell) for cell in cells if isinstance(cell, str))
                if any(map(phrases.are_in_record, texts)):
                    yield table, number

    def drop_rows(self, phrases: Phrases) -> None:
        for table, number in list(self.rows(phrases)):
            self._sql(f"DELETE FROM {table} WHERE rowid = ?", (number,))

    def rewrite(self, change: Callable[[str], str], tables: Iterable[str] = ()) -> None:
        """Every text in these tables, or in all."""
        for table in tables or self._tables():
            rows = self._sql(f"SELECT rowid, * FROM {table}")
            columns = ", ".join(f'"{column[0]}" = ?' for column in rows.description[1:])
            pairs = ((row, [change(it) if isinstance(it, str) else it for it in row[1:]]) for row in rows)
            changed = [(*new, row[0]) for row, new in pairs if new != list(row[1:])]
            self._connection.executemany(f"UPDATE OR REPLACE {table} SET {columns} WHERE rowid = ?", changed)

    def _tables(self) -> list[str]:
        """All but `reasons`, which has no row numbers, and only ids and words of ours."""
        return [it for (it,) in self._sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'reasons'")]

    def overwrite_what_is_deleted(self) -> None:
        self._sql("PRAGMA secure_delete = ON")

    def compact(self) -> None:
        """Free pages may hold rows that were deleted long ago. The rollback journal goes with the commit."""
        self._connection.commit()
        self._sql("VACUUM")
