"""What stays of a session once its events are gone: its sightings and trials, its counts, and the events' fingerprints.

A session that goes on afterwards gets new events, which are learned from by themselves and archived in their turn.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from dataclasses import replace

from self_improve.events import clock, codec
from self_improve.events.digest import number
from self_improve.events.event import Event
from self_improve.store.ledger.sighting import Sighting
from self_improve.store.ledger.sighting_table import Sightings
from self_improve.store.ledger.tally import Tally
from self_improve.store.ledger.tombstones import SAME_MOMENT, Tombstones

KEPT_FOR = 60 * clock.DAY
"""After a session's last event."""
KEPT_ON_ARRIVAL = 30 * clock.DAY
"""So that transcripts that were old when they were backfilled can be analysed too."""
KEPT_ANYWAY = 50
"""The latest sessions, for a light user, and against a clock that jumps."""
STUB = "archived"
"""The kind of the one event that stays, to name the session's project."""

_MINUTES = 1 << 25  # 63 years. A fingerprint's low bits are its minute, and the other 38 a hash.


class Archive:
    def __init__(
        self, connection: sqlite3.Connection, tally: Tally, tombstones: Tombstones, sightings: Sightings
    ) -> None:
        self._sightings = sightings
        self._sql, self._connection, self._tally, self._tombstones = connection.execute, connection, tally, tombstones

    def due(self, now: float, learned_by: int) -> list[str]:
        """The oldest first."""
        query = """SELECT session FROM (SELECT * FROM sessions WHERE kept_until IS NOT NULL
                                        ORDER BY kept_until DESC, rowid DESC LIMIT -1 OFFSET ?)
                   WHERE kept_until < ? AND learned_by >= ? AND session NOT IN (SELECT session FROM unrendered)
                   ORDER BY kept_until"""
        return [session for (session,) in self._sql(query, (KEPT_ANYWAY, now, learned_by))]

    def take(self, session: str, matters: Callable[[Sighting], bool]) -> int:
        """Returns how many events went. Nothing is committed, so a kill leaves the session as it was."""
        events = self._sql(
            "SELECT kind, id, time FROM events WHERE session = ? AND kind != ?", (session, STUB)
        ).fetchall()
        calls = [time for kind, _, time in events if kind == "call"]
        row = (session, min(calls, default=None), max((time for _, _, time in events), default=0), len(calls))
        part = self._sql("INSERT INTO old_sessions VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        # Only a hook reports a call's start, and only once.
        prints = [(_hash(kind, name) + _minute(time), part) for kind, name, time in events if kind != "start"]
        self._connection.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", sorted(prints))
        self._sightings.archive(session, matters)
        self._sql("UPDATE trials SET is_archived = 1 WHERE session = ?", (session,))
        self._tally.archive(session)
        stubs = self._tally.sessions(session)
        for table in ("events", "noted", "reasons"):
            self._sql(f"DELETE FROM {table} WHERE session = ?", (session,))
        for summed in stubs:
            stub = {"session": session, "kind": STUB, "id": session, "time": summed.last, "project": summed.project}
            self._sql(
                "INSERT INTO events VALUES (?, ?, ?, ?, ?)", (session, STUB, session, summed.last, codec.dumps(stub))
            )
        self._sql("UPDATE sessions SET kept_until = NULL WHERE session = ?", (session,))
        return len(events)

    def had(self, event: Event, replayed: bool) -> bool:
        """In this session; or, since a fork's transcript repeats its parent's events, at that moment in any."""
        start = _hash(event.kind, event.id)
        query = """SELECT print, session, last FROM fingerprints LEFT JOIN old_sessions USING (part)
                   WHERE print BETWEEN ? AND ?"""
        for found, session, last in self._sql(query, (start, start + _MINUTES - 1)):
            if session == event.session and (event.kind != "prompt" or event.time < last + SAME_MOMENT):
                return True
            if replayed and abs(found - start - _minute(event.time)) * 60 <= SAME_MOMENT:
                return True
        return False

    def reword(self, answer: Event) -> None:
        """A model has worded a candidate. With its events gone, learning the session again would not show that."""

        def reworded(seen: Sighting) -> Sighting:
            if seen.event != answer.id:
                return seen
            seen = replace(seen, summary=answer.text, rule=answer.text, line="", facts={})
            return replace(seen, source="inferred", sessions_needed=1, is_tentative=False)

        self._sightings.revise_archived(reworded, answer.session)

    def drop_what_is_forgotten(self) -> None:
        """Archived sightings are not learned again, so each new tombstone is held against them once."""
        if self._sql("UPDATE tombstones SET is_sifted = 1 WHERE is_sifted IS NULL").rowcount:
            self._sightings.revise_archived(lambda seen: None if self._tombstones.bar_sighting(seen) else seen)

    def give_back_space(self) -> None:
        """Free pages are used again, so this is only worth it after a large backfill has aged."""
        free, pages = (self._sql(f"PRAGMA {name}").fetchone()[0] for name in ("freelist_count", "page_count"))
        if 2 * free > pages:
            self._connection.commit()
            self._sql("VACUUM")


def _hash(kind: str, name: str) -> int:
    """A prompt that was said again has the time in its id."""
    return number(f"{kind} {name.partition('@')[0] if kind == 'prompt' else name}") % (1 << 38) * _MINUTES


def _minute(time: float) -> int:
    return int(time // 60) % _MINUTES
