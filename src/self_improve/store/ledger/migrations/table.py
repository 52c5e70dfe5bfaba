"""Lists the migrations in their order, and runs those that a ledger lacks."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable

from self_improve.store.ledger.migrations import one_record, schema, triggers_to_checks

MIGRATIONS: tuple[str | Callable[[sqlite3.Connection], None], ...] = (
    schema.EVENTS_AND_LESSONS,
    schema.NOTES_TOMBSTONES_AND_ARCHIVE,
    schema.REASONS_AND_WORKDAYS,
    schema.THE_JUDGE,
    schema.CHECKS_AND_REQUESTS,
    schema.READERS,
    schema.CONSENT_AND_COPIES,
    triggers_to_checks.migrate,
    one_record.migrate,
    schema.EVENTS_BY_THEIR_FIELDS,
    schema.PLAIN_TABLE_NAMES,
    schema.DECISIONS_AS_FIELDS,
    schema.REPAIRS,
    schema.KEYS,
    schema.JUDGED_LINES,
)
"""Each is SQL, or a function that must not commit. A ledger's format version is the number of these that have run."""


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Each migration commits together with its number, so a kill leaves it undone and it never runs twice."""
    done = version_of(connection)
    for number, migration in enumerate(MIGRATIONS[done:], done + 1):
        if isinstance(migration, str):
            connection.executescript(f"BEGIN; {migration}")
        else:
            connection.execute("BEGIN")
            migration(connection)
        connection.execute(f"PRAGMA user_version = {number}")
        connection.commit()
