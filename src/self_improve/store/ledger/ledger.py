"""The ledger: what happened on this machine, in SQLite."""

from __future__ import annotations

import ast
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from self_improve.events import clock, codec
from self_improve.events.event import Event
from self_improve.store.disk import json_lines, places
from self_improve.store.ledger.archive import KEPT_FOR, KEPT_ON_ARRIVAL, STUB, Archive
from self_improve.store.ledger.cells import Sql
from self_improve.store.ledger.copies import Copies
from self_improve.store.ledger.flags import Flags, Subject
from self_improve.store.ledger.journal import Journal
from self_improve.store.ledger.judge_progress import JudgeProgress
from self_improve.store.ledger.judged_lines import JudgedLines
from self_improve.store.ledger.lesson_table import Lessons
from self_improve.store.ledger.lookup import IS_OF_THE_PROJECT, Lookup
from self_improve.store.ledger.migrations.table import MIGRATIONS, migrate, version_of
from self_improve.store.ledger.purge import Purge
from self_improve.store.ledger.sighting_table import Sightings
from self_improve.store.ledger.tally import Tally
from self_improve.store.ledger.tombstones import SAME_MOMENT, Tombstones
from self_improve.store.problem import Refused

_OFFSETS = {False: "offsets", True: "word_offsets"}


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute
        self._connection = connection
        self.journal = Journal(connection)
        self.tombstones = Tombstones(connection)
        self.copies = Copies(connection)
        self.lookup = Lookup(connection)
        self.lessons = Lessons(Sql(connection))
        self.sightings = Sightings(Sql(connection), self.tombstones)
        self.purge = Purge(connection, self.sightings)
        self.judge_progress = JudgeProgress(connection)
        self.judged_lines = JudgedLines(Sql(connection))
        self.tally = Tally(connection)
        self.archive = Archive(connection, self.tally, self.tombstones, self.sightings)

    def commit(self) -> None:
        self._connection.commit()

    @property
    def changes(self) -> int:
        return self._connection.total_changes

    def call_ids(self, session: str) -> set[str]:
        return {name for (name,) in self._sql("SELECT id FROM events WHERE session = ? AND kind = 'call'", (session,))}

    def offset(self, file: str) -> int:
        row = self._sql(f"SELECT offset FROM {_OFFSETS[False]} WHERE file = ?", (ascii(file),)).fetchone()
        return int(row[0]) if row else 0

    def place_in(self, transcript: Path, for_the_judge: bool = False) -> int:
        """Where to go on reading a transcript: at its start, if the host has rewritten what was read."""
        query = f"SELECT offset, ending FROM {_OFFSETS[for_the_judge]} WHERE file = ?"
        offset, ending = self._sql(query, (ascii(str(transcript)),)).fetchone() or (0, "")
        with suppress(OSError):  # Whoever reads it reports the cause.
            if ending and ending != json_lines.ending(transcript, offset):
                return 0
        return int(offset)

    def set_offset(self, file: str, offset: int, for_the_judge: bool = False, ending: str = "") -> None:
        table = _OFFSETS[for_the_judge]
        if not offset:
            self._sql(f"DELETE FROM {table} WHERE file = ?", (ascii(file),))
            return
        query = f"""INSERT INTO {table} (file, offset, ending) VALUES (?, ?, ?)
                    ON CONFLICT (file) DO UPDATE SET offset = excluded.offset, ending = excluded.ending"""
        self._sql(query, (ascii(file), offset, ending))

    def read_before(self, reader: int) -> list[str]:
        """The files whose start only an earlier reader has seen."""
        return [ast.literal_eval(file) for (file,) in self._sql("SELECT file FROM offsets WHERE reader < ?", (reader,))]

    def set_reader(self, file: str, reader: int) -> None:
        self._sql("UPDATE offsets SET reader = ? WHERE file = ?", (reader, ascii(file)))

    def unknown_forms(self) -> dict[str, str]:
        """By transcript: the host and the version that wrote it."""
        return {ast.literal_eval(file): form for file, form in self._sql("SELECT file, form FROM unknown_forms")}

    def set_unknown_form(self, file: str, form: str) -> None:
        self._sql("DELETE FROM unknown_forms WHERE file = ?", (ascii(file),))
        if form:
            self._sql("INSERT INTO unknown_forms VALUES (?, ?)", (ascii(file), form))

    def files_read(self) -> list[str]:
        return [ast.literal_eval(file) for (file,) in self._sql("SELECT file FROM offsets")]

    def add(self, events: Iterable[Event], *, replayed: bool = False) -> int:
        """Returns how many were new. A transcript is `replayed`: a forked session's repeats its parent's events."""
        added, latest = 0, dict[str, float]()
        has_archive = self._sql("SELECT 1 FROM fingerprints").fetchone()
        for event in events:
            if replayed and event.kind == "prompt":
                self._name_its_twin(event)
            if (replayed and self._has_twin(event)) or self.tombstones.bar_event(event):
                continue
            if has_archive and self.archive.had(event, replayed):
                continue
            if (event.kind, event.cue) == ("answer", "model"):
                self.archive.reword(event)
            if event.kind == "prompt" and not replayed and self._is_said_again(event):
                event.id = f"{event.id}@{event.time}"
            row = (event.session, event.kind, event.id, event.time, _encoded(event))
            if self._sql("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", row).rowcount:
                added += 1
                latest[event.session] = max(event.time, latest.get(event.session, 0))
        query = """INSERT INTO sessions VALUES (?, 0, ?) ON CONFLICT (session)
                   DO UPDATE SET learned_by = 0, kept_until = max(coalesce(kept_until, 0), excluded.kept_until)"""
        for session, time in latest.items():
            now = clock.now()
            self._sql(query, (session, max(min(time, now) + KEPT_FOR, now + KEPT_ON_ARRIVAL)))
        return added

    def _is_said_again(self, prompt: Event) -> bool:
        """A prompt's id comes from its words. Going back to them after saying something else is a new event."""
        query = "SELECT id FROM events WHERE session = ? AND kind = 'prompt' AND time < ? ORDER BY time"
        earlier = [name.partition("@")[0] for (name,) in self._sql(query, (prompt.session, prompt.time))]
        return prompt.id in earlier and earlier[-1] != prompt.id

    def _name_its_twin(self, prompt: Event) -> None:
        """A hook had the words first, but only the transcript has their id."""
        query = """SELECT rowid, data FROM events
                   WHERE id = ? AND kind = 'prompt' AND abs(time - ?) < ?
                   AND json_extract(data, '$.prompt_id') IS NULL"""
        for row, data in self._sql(query, (prompt.id, prompt.time, SAME_MOMENT)).fetchall():
            named = codec.loads(data) | {"prompt_id": prompt.prompt_id}
            self._sql("UPDATE events SET data = ? WHERE rowid = ?", (codec.dumps(named), row))
            self._sql("UPDATE sessions SET learned_by = 0 WHERE session = ?", (named["session"],))

    def _has_twin(self, event: Event) -> bool:
        query = "SELECT 1 FROM events WHERE id = ? AND kind = ? AND abs(time - ?) < ?"
        return bool(self._sql(query, (event.id, event.kind, event.time, SAME_MOMENT)).fetchone())

    def records(self, session: str) -> list[str]:
        """Its events, for `decoded`. Text is far cheaper to hand to another process."""
        query = "SELECT data FROM events WHERE session = ? AND kind != ? ORDER BY time, rowid"
        return [data for (data,) in self._sql(query, (session, STUB))]

    def commands(self, session: str) -> str:
        """The texts of a session's calls, as one."""
        query = "SELECT CAST(json_extract(data, '$.text') AS BLOB) FROM events WHERE session = ? AND kind = 'call'"
        return b"\n".join(text for (text,) in self._sql(query, (session,)) if text).decode(errors="replace")

    def noted(self, session: str) -> set[str]:
        """Its items that have been put in a daily note."""
        return {item for (item,) in self._sql("SELECT item FROM noted WHERE session = ?", (session,))}

    def set_noted(self, session: str, item: str) -> None:
        self._sql("INSERT OR IGNORE INTO noted VALUES (?, ?)", (session, item))

    def notes(self, since: float) -> list[Event]:
        """Of all sessions."""
        query = "SELECT data FROM events WHERE kind = 'note' AND time > ? ORDER BY time"
        return decoded(data for (data,) in self._sql(query, (since,)))

    def requests(self, project: str, latest: int) -> list[Event]:
        """Those that somebody typed. A session that hooks saw and that was backfilled has each of them twice."""
        query = f"""SELECT data FROM events WHERE {IS_OF_THE_PROJECT} AND json_extract(data, '$.unattended') IS NULL
                    AND (kind = 'request' OR (kind = 'note' AND json_extract(data, '$.cue') = 'request'))
                    ORDER BY time DESC LIMIT ?"""
        return decoded(data for (data,) in self._sql(query, (codec.dumps(project), latest)))[::-1]

    def retractions(self) -> list[Event]:
        query = (
            "SELECT data FROM events WHERE kind = 'prompt' AND json_extract(data, '$.cue') = 'retraction' ORDER BY time"
        )
        return decoded(data for (data,) in self._sql(query))

    def latest_sessions(self, project: str, limit: int) -> list[str]:
        """Of those that still have their events. With no project, of all."""
        query = f"""SELECT s.session FROM sessions s
                    JOIN events e ON e.rowid = (SELECT max(rowid) FROM events WHERE session = s.session)
                    WHERE kept_until IS NOT NULL AND (? OR {IS_OF_THE_PROJECT}) ORDER BY time DESC LIMIT ?"""
        return [session for (session,) in self._sql(query, (not project, codec.dumps(project), limit))]

    def set_unrendered(self, session: str, is_due: bool) -> None:
        """Its part of the files in `memory/` is out of date."""
        change = "INSERT OR IGNORE INTO unrendered VALUES (?)" if is_due else "DELETE FROM unrendered WHERE session = ?"
        self._sql(change, (session,))

    def unrendered(self) -> list[str]:
        return [session for (session,) in self._sql("SELECT session FROM unrendered")]

    def totals(self) -> dict[str, int]:
        sessions = self._sql("SELECT count(*) FROM sessions").fetchone()[0]
        query = "SELECT count(*) + (SELECT total(calls) FROM old_sessions) FROM events WHERE kind = 'call'"
        return {"sessions": sessions, "calls": int(self._sql(query).fetchone()[0])}

    def recent_questions(self, since: float, limit: int) -> list[bool]:
        """For the latest times that the agent was asked for a lesson, whether it gave one.

        A drain can come in the middle of a turn, and a question counts only once its turn is over.
        """
        query = """SELECT EXISTS (SELECT 1 FROM events WHERE id = q.id AND kind = 'answer' AND session = q.session)
                   FROM events q WHERE kind = 'question' AND time > ? AND EXISTS (
                       SELECT 1 FROM events WHERE session = q.session AND kind IN ('mark', 'answer') AND time >= q.time
                   ) ORDER BY time DESC LIMIT ?"""
        return [bool(answered) for (answered,) in self._sql(query, (since, limit))]

    def unlearned(self, version: int) -> list[str]:
        return [session for (session,) in self._sql("SELECT session FROM sessions WHERE learned_by < ?", (version,))]

    def set_learned(self, session: str, version: int) -> None:
        self._sql("UPDATE sessions SET learned_by = ? WHERE session = ?", (version, session))

    def finish_migration(self, name: str) -> bool:
        """Whether a migration has left this step to the learner. The caller does it in the same transaction."""
        return bool(self._sql("DELETE FROM unfinished_migrations WHERE name = ?", (name,)).rowcount)

    def set_reasons(self, session: str, reasons: dict[str, str]) -> None:
        """Why each failed call was kept or dropped."""
        self._sql("DELETE FROM reasons WHERE session = ?", (session,))
        self._connection.executemany(
            "INSERT INTO reasons VALUES (?, ?, ?)", ((session, *pair) for pair in reasons.items())
        )

    def reasons(self) -> dict[str, int]:
        """For how many calls each was given, the most first."""
        return dict(self._sql("SELECT reason, count(*) FROM reasons GROUP BY reason ORDER BY 2 DESC, 1"))

    def add_workdays(self, days: Iterable[tuple[str, str]]) -> None:
        """Each with the name of its project."""
        self._connection.executemany("INSERT OR IGNORE INTO workdays VALUES (?, ?)", days)

    def workdays(self) -> dict[str, list[str]]:
        """In order, by the name of the project. Under "" are those of all."""
        found: dict[str, list[str]] = {}
        for project, day in self._sql("SELECT project, day FROM workdays ORDER BY day"):
            found.setdefault(project, []).append(day)
        return found | {"": sorted({day for days in found.values() for day in days})}

    def shown(self) -> dict[str, list[float]]:
        """When each lesson was put before an agent, by its name in the index. Archived times read as the first."""
        times = {name: [first] * number for name, first, number in self._sql("SELECT * FROM old_shown")}
        for time, data in self._sql("SELECT time, data FROM events WHERE kind = 'shown'"):
            for name in codec.loads(data).get("text", "").split():
                times.setdefault(name, []).append(time)
        return times

    def set_due(self, project: str, attended: bool) -> None:
        """The project has had a session since it was last reflected on."""
        query = (
            "INSERT INTO due VALUES (?, ?) ON CONFLICT (project) DO UPDATE SET attended = attended OR excluded.attended"
        )
        self._sql(query, (codec.dumps(project), attended))

    def due(self) -> dict[str, bool]:
        return {codec.loads(project): bool(attended) for project, attended in self._sql("SELECT * FROM due")}

    def clear_due(self, project: str) -> None:
        self._sql("DELETE FROM due WHERE project = ?", (codec.dumps(project),))

    def flags(self) -> Flags:
        return {subject: bool(holds) for subject, holds in self._sql("SELECT * FROM flags")}

    def set_flag(self, subject: Subject, holds: bool) -> None:
        self._sql("INSERT OR REPLACE INTO flags VALUES (?, ?)", (subject, holds))

    def drop_flags(self, start: Subject) -> None:
        self._sql("DELETE FROM flags WHERE instr(subject, ?) = 1", (start,))


def decoded(records: Iterable[str]) -> list[Event]:
    return [Event(**codec.loads(data)) for data in records]


def _encoded(event: Event) -> str:
    return codec.dumps({name: value for name, value in vars(event).items() if value and name != "transcript"})


def path() -> Path:
    return Path(places.state("ledger.sqlite"))


@contextmanager
def _opened(connection: sqlite3.Connection, in_place: bool = True) -> Iterator[Ledger]:
    try:
        version = version_of(connection)
        if version > len(MIGRATIONS):
            raise Refused(f"{path()} was written by a newer self-improve-hook, and is left alone. Upgrade this one.")
        if version < len(MIGRATIONS) and not in_place:  # A reader holds no lock, so it migrates a copy.
            with closing(connection) as original:
                original.backup(connection := sqlite3.connect(""))
        migrate(connection)
        yield Ledger(connection)
        connection.commit()
    except sqlite3.OperationalError as error:
        raise Refused(f"{path()}: {error}. Check that its disk is writable and not full, and try again.") from error
    except sqlite3.DatabaseError as error:
        raise Refused(f"{path()}: {error}. Move it aside; entries stay, and `backfill` restores the counts.") from error
    finally:
        connection.close()


def _has_tables(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


def _created() -> sqlite3.Connection:
    places.write_private(str(path()), "")
    return sqlite3.connect(path(), timeout=10)


def _shared_before() -> Path | None:
    """Older versions kept one ledger for all profiles. A profile that has lessons in it starts from a copy."""
    first = Path(places.state_dir(), path().name)
    if _has_tables(path()) or not _has_tables(first):
        return None
    own = Path(places.global_base(), ".learnings")
    with suppress(Refused), _opened(sqlite3.connect(first, timeout=10), in_place=False) as book:
        return first if any(Path(file).parent == own for file in book.lessons.files()) else None
    return None  # The profile that it belongs to reports the damage.


@contextmanager
def writing() -> Iterator[Ledger]:
    """Hold the writer's lock."""
    if earlier := _shared_before():
        with closing(sqlite3.connect(earlier, timeout=10)) as source, closing(_created()) as copy:
            source.backup(copy)
    with _opened(_created()) as ledger:
        yield ledger


@contextmanager
def reading() -> Iterator[Ledger]:
    """Creates nothing, so it works where nothing can be written."""
    file = path() if _has_tables(path()) else _shared_before()
    with _opened(sqlite3.connect(file or ":memory:", timeout=10), in_place=not file) as ledger:
        yield ledger


@contextmanager
def scratch_copy() -> Iterator[Ledger]:
    """For a dry run. SQLite keeps a database with no name in a temporary file that it deletes."""
    copy = sqlite3.connect("")
    with reading() as real:
        real._connection.backup(copy)
    with _opened(copy) as ledger:
        yield ledger
