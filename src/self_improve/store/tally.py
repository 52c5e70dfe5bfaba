"""The ledger's events, added up in SQL. Each query reads only the sessions that it is given."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass

from self_improve.events import codec


@dataclass(frozen=True)
class Session:
    id: str
    project: str
    first_call: float | None


@dataclass(frozen=True)
class Sitting:
    """A session's calls on one local day. Those whose outcome is unknown are left out."""

    session: str
    day: str
    time: float
    calls: int
    failures: int


class Tally:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def sessions(self) -> list[Session]:
        """The one with the latest call comes first."""
        last = "SELECT max(rowid) FROM events WHERE session = s.session"
        first = "SELECT time FROM events WHERE session = s.session AND kind = 'call' ORDER BY rowid LIMIT 1"
        query = f"""SELECT e.session, ({first}), e.data FROM sessions s JOIN events e
                    ON e.rowid = coalesce(({last} AND kind = 'call'), ({last})) ORDER BY e.time DESC, e.session"""
        # Not json_extract: it makes invalid UTF-8 of a path that is not UTF-8.
        return [Session(name, codec.loads(data).get("project", ""), time) for name, time, data in self._sql(query)]

    def sittings(self, session: str) -> list[Sitting]:
        query = """SELECT date(time, 'unixepoch', 'localtime') AS day, max(time), count(*), sum(outcome = 'failure')
                   FROM (SELECT time, json_extract(data, '$.outcome') AS outcome FROM events
                         WHERE session = ? AND kind = 'call' AND time > 0)
                   WHERE outcome IN ('success', 'failure') AND day IS NOT NULL GROUP BY day"""
        return [Sitting(session, *row) for row in self._sql(query, (session,))]

    def context(self, session: str) -> list[tuple[str, int, int]]:
        """For each hook that gave the model text: its name, how often it did, and the bytes."""
        query = """SELECT json_extract(data, '$.tool') AS hook, count(*), total(json_extract(data, '$.lines'))
                   FROM events WHERE session = ? AND kind = 'cost' GROUP BY hook"""
        return [(str(hook), times, int(size)) for hook, times, size in self._sql(query, (session,))]

    def kinds(self, session: str) -> dict[tuple[str, str], int]:
        """Its events by kind, with a call's outcome or a mark's cue."""
        query = """SELECT kind, CASE kind WHEN 'call' THEN json_extract(data, '$.outcome')
                                          WHEN 'mark' THEN json_extract(data, '$.cue') END AS detail, count(*)
                   FROM events WHERE session = ? GROUP BY kind, detail"""
        return {(kind, detail or ""): times for kind, detail, times in self._sql(query, (session,))}
