"""Single events, for a person who asks about one."""

from __future__ import annotations

import sqlite3

from self_improve.events import codec
from self_improve.events.event import Event

IS_OF_THE_PROJECT = "json_extract(data, '$.project') = json_extract(?, '$')"
"""A condition on an event. Its value is the project in JSON, since a path may not be valid UTF-8."""


class Lookup:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def event(self, session: str, name: str) -> Event | None:
        """A call or a prompt, unless its session has been archived."""
        query = "SELECT data FROM events WHERE session = ? AND id = ? AND kind IN ('call', 'prompt', 'said')"
        return next(iter(self._events(query, session, name)), None)

    def named(self, part: str) -> list[Event]:
        """The calls and prompts whose ids hold this, the latest first."""
        query = """SELECT data FROM events WHERE kind IN ('call', 'prompt')
                   AND (instr(id, ?1) OR instr(json_extract(data, '$.prompt_id'), ?1) = 1) ORDER BY time DESC"""
        return self._events(query, part)

    def holding(self, words: list[str], project: str) -> list[Event]:
        """One project's calls and prompts with all these words in their text or their error, the latest first."""
        text = (
            "lower(coalesce(json_extract(data, '$.text'), '') || ' ' || coalesce(json_extract(data, '$.output'), ''))"
        )
        query = f"""SELECT data FROM events WHERE {IS_OF_THE_PROJECT}
                    AND (kind IN ('call', 'prompt', 'said')
                         OR (kind = 'note' AND json_extract(data, '$.cue') = 'request'))
                    {f" AND instr({text}, lower(?))" * len(words)} ORDER BY time DESC"""
        return self._events(query, codec.dumps(project), *words)

    def reason(self, call: Event) -> str:
        """Why it was kept or dropped. Empty if it did not fail."""
        row = self._sql(
            "SELECT reason FROM reasons WHERE session = ? AND event = ?", (call.session, call.id)
        ).fetchone()
        return str(row[0]) if row else ""

    def _events(self, query: str, *values: str) -> list[Event]:
        return [Event(**codec.loads(data)) for (data,) in self._sql(query, values)]
