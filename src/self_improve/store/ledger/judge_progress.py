"""What the judge has read and cost, so that it is never asked twice, and what the user has allowed it to read."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.events import codec

_EPISODES = """(
    kind IN ('said', 'prompt', 'feedback')
    OR (kind = 'call' AND json_extract(data, '$.output') IS NOT NULL)
    OR (kind = 'note' AND json_extract(data, '$.cue') IN ('request', 'constraint', 'preference', 'decision'))
)"""
"""The events that may be one."""


@dataclass(frozen=True)
class Unread:
    """A session with something in it that the judge has not read."""

    session: str
    project: str
    host: str
    since: float
    last: float
    """The time of its latest event of any kind."""
    tries: int
    """How many answers about it were unusable."""
    is_live: bool
    """Hooks saw it."""
    has_ended: bool
    unattended: bool
    login: str = ""
    """Through which it is to be read. The backlog fills that in."""


class JudgeProgress:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def episodes(self) -> Iterator[tuple[str, str, str]]:
        """The session, the kind and the host's id of each event that may be one."""
        query = f"SELECT session, kind, coalesce(json_extract(data, '$.prompt_id'), id) FROM events WHERE {_EPISODES}"
        return iter(self._sql(query))

    def unread(self) -> list[Unread]:
        """The newest first."""
        own = "FROM events WHERE session = s.session"
        query = f"""SELECT session, coalesce(until, 0), coalesce(tries, 0),
                           (SELECT data {own} AND time > coalesce(until, 0) AND {_EPISODES} LIMIT 1) AS episode,
                           (SELECT max(time) {own}) AS last,
                           (SELECT data {own} AND kind = 'mark' ORDER BY time DESC LIMIT 1),
                           EXISTS (SELECT 1 {own} AND kind IN ('mark', 'start', 'note', 'shown'))
                    FROM sessions s LEFT JOIN judged_sessions USING (session)
                    WHERE kept_until IS NOT NULL AND episode IS NOT NULL ORDER BY last DESC"""
        found = []
        for session, since, tries, episode, last, mark, is_live in self._sql(query):
            event, has_ended = codec.loads(episode), bool(mark) and codec.loads(mark).get("cue") == "end"
            where = event.get("project", ""), event.get("host", "")
            found.append(Unread(session, *where, since, last, tries, bool(is_live), has_ended, "unattended" in event))
        return found

    def episode_times(self, session: str, since: float) -> list[float]:
        query = f"SELECT time FROM events WHERE session = ? AND time > ? AND {_EPISODES}"
        return [time for (time,) in self._sql(query, (session, since))]

    def permits(self) -> dict[str, tuple[str, float]]:
        """By session: the login for which the user last said yes to its unsettled turns, and when."""
        return {session: (login, time) for session, login, time in self._sql("SELECT * FROM permits")}

    def permit(self, session: str, login: str, time: float) -> None:
        self._sql("INSERT OR REPLACE INTO permits VALUES (?, ?, ?)", (session, login, time))

    def judged_before_consent(self) -> dict[str, float]:
        """How far each session had been read when the ledger came from format 6, which kept no logins."""
        return dict(self._sql("SELECT * FROM judged_before_consent"))

    def read_until(self, session: str) -> float:
        row = self._sql("SELECT until FROM judged_sessions WHERE session = ?", (session,)).fetchone()
        return float(row[0]) if row else 0

    def note_read(self, session: str, until: float) -> None:
        self._sql(
            "INSERT OR REPLACE INTO judged_sessions VALUES (?, ?, 0)", (session, max(until, self.read_until(session)))
        )

    def note_bad_answer(self, session: str) -> None:
        query = "INSERT INTO judged_sessions VALUES (?, 0, 1) ON CONFLICT (session) DO UPDATE SET tries = tries + 1"
        self._sql(query, (session,))

    def forgive_bad_answers(self) -> None:
        self._sql("UPDATE judged_sessions SET tries = 0")

    def spent(self, day: str) -> int:
        return int(self._sql("SELECT total(tokens) FROM spent WHERE day = ?", (day,)).fetchone()[0])

    def spent_in_all(self) -> int:
        return int(self._sql("SELECT total(tokens) FROM spent").fetchone()[0])

    def spend(self, day: str, tokens: int) -> None:
        self._sql("INSERT OR REPLACE INTO spent VALUES (?, ?)", (day, self.spent(day) + tokens))
