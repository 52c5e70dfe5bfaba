"""Takes rows out of the ledger so that no byte of them stays in its file."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.ledger import cells
from self_improve.store.ledger.sighting_table import Sightings
from self_improve.text.stored_forms import Phrases

_NOT_PLAIN = (
    "events",
    "lessons",
    "evidence",
    "trials",
    "entry_ids",
    "unfinished_migrations",
    "proposals",
    "changes",
    "tombstones",
    "sessions",
    "unrendered",
    "judged_sessions",
    "permits",
    "judged_before_consent",
    "spent",
)
"""These hold only ids and hashes, or their rows have a meaning that the caller has to mind."""
_WITHOUT_TEXT = ("reasons", "links", "topics", "changed_links", "sqlite_sequence")
"""These have only numbers, ids and words of ours."""


class Purge:
    def __init__(self, connection: sqlite3.Connection, sightings: Sightings) -> None:
        self._connection, self._sql, self._sightings = connection, connection.execute, sightings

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
        for event in events:
            self._sql(
                "DELETE FROM events WHERE id = ? AND kind = ? AND session = ?", (event.id, event.kind, event.session)
            )
        for session in {event.session for event in events}:
            self.learn_again(session)

    def learn_again(self, session: str) -> None:
        self._sightings.set_of_session(session, [])
        self._sql("UPDATE sessions SET learned_by = 0 WHERE session = ?", (session,))

    def learn_all_again(self) -> None:
        self._sql("UPDATE sessions SET learned_by = 0 WHERE kept_until IS NOT NULL")

    def rows(self, phrases: Phrases) -> Iterator[tuple[str, int]]:
        """The tables and numbers of all other rows that hold a phrase."""
        for table in (name for name in self.tables() if name not in _NOT_PLAIN):
            for number, *values in self._sql(f"SELECT rowid, * FROM {table}").fetchall():
                # A flag's subject starts with a word of ours.
                texts = (re.sub(r"^[a-z]+:", "", cell) for cell in values if isinstance(cell, str))
                if any(map(phrases.are_in_record, texts)):
                    yield table, number

    def drop_rows(self, phrases: Phrases) -> None:
        for table, number in list(self.rows(phrases)):
            self._sql(f"DELETE FROM {table} WHERE rowid = ?", (number,))
        self._sightings.group_all_again()

    def rewrite(self, change: Callable[[str, str], str], tables: Iterable[str]) -> None:
        """`change` gets the name of a column and a text in it, and gives the new text."""
        for table in tables:
            rows = self._sql(f"SELECT rowid, * FROM {table}")
            columns = [column[0] for column in rows.description[1:]]
            changed = []
            for number, *old in map(cells.loaded, rows):
                pairs = zip(columns, old, strict=True)
                new = [change(column, cell) if isinstance(cell, str) else cell for column, cell in pairs]
                if new != old:
                    changed.append([*map(cells.stored, new), number])
            settings = ", ".join(f'"{column}" = ?' for column in columns)
            self._connection.executemany(f"UPDATE OR REPLACE {table} SET {settings} WHERE rowid = ?", changed)
            if changed and table == "sightings":
                self._sightings.group_all_again()

    def tables(self) -> list[str]:
        """Those that can hold a text of the user's."""
        names = self._sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        return [name for (name,) in names if name not in _WITHOUT_TEXT]

    def overwrite_what_is_deleted(self) -> None:
        self._sql("PRAGMA secure_delete = ON")

    def compact(self) -> None:
        """Free pages may hold rows that were deleted long ago. The rollback journal goes with the commit."""
        self._connection.commit()
        self._sql("VACUUM")
