"""The ledger's events, added up in SQL, with the sums of those that were archived."""

from __future__ import annotations

import sqlite3
from collections import Counter
from dataclasses import dataclass
from typing import Any

from self_improve.events import codec


@dataclass(frozen=True)
class Session:
    id: str
    project: str
    first_call: float | None
    last: float = 0
    """The time of its latest call, or with none, of its latest event."""


@dataclass(frozen=True)
class SessionDay:
    """A session's calls on one local day. Those whose outcome is unknown are left out."""

    session: str
    day: str
    time: float
    calls: int
    failures: int


class Tally:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def sessions(self, only: str | None = None) -> list[Session]:
        """The one with the latest call comes first."""
        last = "SELECT max(rowid) FROM events WHERE session = s.session"
        first = "SELECT time FROM events WHERE session = s.session AND kind = 'call' ORDER BY rowid LIMIT 1"
        old = "SELECT min(first_call) FROM old_sessions WHERE session = s.session"
        query = f"""SELECT e.session, coalesce(({old}), ({first})), e.time, e.data FROM sessions s JOIN events e
                    ON e.rowid = coalesce(({last} AND kind = 'call'), ({last}))
                    {"" if only is None else "WHERE s.session = ?"} ORDER BY e.time DESC, e.session"""
        rows = self._sql(query, () if only is None else (only,))
        # Not json_extract: it makes invalid UTF-8 of a path that is not UTF-8.
        return [Session(name, codec.loads(data).get("project", ""), *times) for name, *times, data in rows]

    def session_days(self, session: str) -> list[SessionDay]:
        query = """SELECT date(time, 'unixepoch', 'localtime') AS day, max(time), count(*), sum(outcome = 'failure')
                   FROM (SELECT time, json_extract(data, '$.outcome') AS outcome FROM events
                         WHERE session = ? AND kind = 'call' AND time > 0)
                   WHERE outcome IN ('success', 'failure') AND day IS NOT NULL GROUP BY day"""
        old = "SELECT date(time, 'unixepoch', 'localtime'), time, calls, failures FROM old_days WHERE session = ?"
        return [SessionDay(session, *row) for source in (old, query) for row in self._sql(source, (session,))]

    def context(self, session: str) -> list[tuple[str, int, int]]:
        """For each hook that gave the model text: its name, how often it did, and the bytes."""
        query = """SELECT json_extract(data, '$.tool') AS hook, count(*), total(json_extract(data, '$.lines'))
                   FROM events WHERE session = ? AND kind = 'cost' GROUP BY hook"""
        numbers, sizes = Counter[str](), Counter[str]()
        for hook, times, size in (*self._old_counts(session)[0], *self._sql(query, (session,))):
            numbers[str(hook)] += times
            sizes[str(hook)] += int(size)
        return [(hook, times, sizes[hook]) for hook, times in numbers.items()]

    def kinds(self, session: str) -> dict[tuple[str, str], int]:
        """Its events by kind, with a call's outcome or a mark's cue. Those for which no hook ran are left out."""
        query = """SELECT kind, CASE kind WHEN 'call' THEN json_extract(data, '$.outcome')
                                          WHEN 'mark' THEN json_extract(data, '$.cue') END AS detail, count(*)
                   FROM events WHERE session = ? AND kind != 'archived' AND json_extract(data, '$.without_hook') IS NULL
                   GROUP BY kind, detail"""
        found = Counter[tuple[str, str]]()
        for kind, detail, times in (*self._old_counts(session)[1], *self._sql(query, (session,))):
            found[kind, detail or ""] += times
        return dict(found)

    def _old_counts(self, session: str) -> Any:
        row = self._sql("SELECT data FROM old_counts WHERE session = ?", (session,)).fetchone()
        return codec.loads(row[0]) if row else ((), ())

    def archive(self, session: str) -> None:
        """Keeps the sums. Delete the session's events in the same transaction."""
        session_days, kinds = (
            self.session_days(session),
            [(*kind, times) for kind, times in self.kinds(session).items()],
        )
        self._sql(
            "INSERT OR REPLACE INTO old_counts VALUES (?, ?)", (session, codec.dumps([self.context(session), kinds]))
        )
        self._sql("DELETE FROM old_days WHERE session = ?", (session,))
        for day in session_days:
            self._sql("INSERT INTO old_days VALUES (?, ?, ?, ?)", (session, day.time, day.calls, day.failures))
        query = """INSERT INTO old_shown VALUES (?, ?, 1)
                   ON CONFLICT (name) DO UPDATE SET first = min(first, excluded.first), times = times + 1"""
        for time, data in self._sql("SELECT time, data FROM events WHERE session = ? AND kind = 'shown'", (session,)):
            for name in codec.loads(data).get("text", "").split():
                self._sql(query, (name, time))
