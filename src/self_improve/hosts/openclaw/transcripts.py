"""OpenClaw's transcripts: one SQLite database for each agent, or an exported session as JSON Lines."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts.fields import blocks_of, name_of, part_of, text_of, words_of
from self_improve.hosts.openclaw import calls, chat
from self_improve.hosts.openclaw.wire import DATABASE, home, is_typed_by_a_person
from self_improve.hosts.prompts import owners_words
from self_improve.hosts.reader import Json, Reader, first_record
from self_improve.hosts.running_commands import Running
from self_improve.store.disk import json_lines

_COLD = "session_transcript_cold_archives"


def stored() -> list[Path]:
    agents = Path(home(), "agents")
    return [*agents.glob(f"*/agent/{DATABASE}"), *agents.glob("*/sessions/*.jsonl")]


def is_first_record(record: Json) -> bool:
    return record.get("type") == "session" and "id" in record


class Transcript(Reader):
    """It always reads from the start, since where a session ends depends on all that came before."""

    def start_directory(self) -> str:
        return "" if self.file.suffix == ".sqlite" else text_of(first_record(self.file), "cwd")

    def events(self) -> Iterator[Event]:
        self.offset = 0
        self._begin(digest(self.file.stem), "")
        yield from self._of_database() if self.file.suffix == ".sqlite" else super().events()
        self.offset = self.file.stat().st_size

    def _begin(self, host_session: str, key: str) -> None:
        self._host_session, self._key, self._cwd, self._running = host_session, key, "", Running()
        self._session, self._began, self._last = "", 0.0, 0.0
        self._open.clear()

    def _of_database(self) -> Iterator[Event]:
        query = "SELECT session_id, event_json, event_zstd FROM transcript_events ORDER BY session_id, seq"
        try:
            with closing(sqlite3.connect(f"{self.file.absolute().as_uri()}?mode=ro", uri=True)) as database:
                database.text_factory = bytes
                keys = dict(database.execute("SELECT session_id, session_key FROM session_windows"))
                current = None
                for session, plain, packed in chain(database.execute(query), self._cold_rows(database)):
                    if session != current:
                        current, key = session, keys.get(session) or b""
                        self._begin(digest(str(session)), key.decode("utf-8", "replace"))
                    record = json_lines.parse(plain or _unpacked(packed))
                    self.unreadable += record is None
                    yield from self._unless_too_deep(record or {}, 0)
        except sqlite3.Error as error:
            raise OSError(0, f"{error}. This version reads the databases of OpenClaw 2026.9") from None

    def _cold_rows(self, database: sqlite3.Connection) -> Iterator[tuple[bytes, bytes, None]]:
        """Old sessions may have been moved to compressed files, each line of which wraps a row."""
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_COLD,)).fetchone():
            return
        folder = self.file.parent.parent / "sessions" / "cold"
        for session, name, blob in database.execute(f"SELECT session_id, archive_name, archive_blob FROM {_COLD}"):
            file = folder / Path(name.decode("utf-8", "replace")).name
            lines = _unpacked(blob or (file.read_bytes() if file.is_file() else b"")).splitlines()
            self.unreadable += not lines
            for row in (record for record in map(json_lines.parse, lines) if record and record.get("kind") == "event"):
                yield session, text_of(part_of(row, "row"), "event_json").encode("utf-8", "replace"), None

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        kind, message = record.get("type"), part_of(record, "message")
        if kind == "session":
            self._host_session, self._cwd = name_of(record, "id") or self._host_session, text_of(record, "cwd")[:1000]
        elif kind == "reset":
            self._session = ""
        elif message.get("role") == "assistant":
            yield from self._replied(record, message.get("content"))
            for block in blocks_of(message.get("content")):
                if block.get("type") == "toolCall":
                    self._open[name_of(block, "id")] = position, Event(), block
        elif message.get("role") == "toolResult" and name_of(message, "toolCallId") in self._open:
            _, _, asked = self._open.pop(name_of(message, "toolCallId"))
            yield from self._call(record, message, part_of(asked, "arguments"), message)
        elif message.get("customType") == "openclaw.nested-tool.v1":
            inner = part_of(message, "details")
            yield from self._call(record, inner, part_of(inner, "input"), part_of(inner, "result"))
        elif message.get("role") == "user":
            prompt = self._event(record)
            is_relayed = text_of(part_of(message, "provenance"), "kind") not in ("", "external_user")
            is_owners = part_of(message, "__openclaw").get("senderIsOwner") is True
            if is_owners and is_typed_by_a_person(self._key) and not is_relayed:
                yield from self._typed(prompt, owners_words(words_of(message.get("content"))))

    def _call(self, record: Json, about: Json, arguments: Json, result: Json) -> Iterator[Event]:
        call, tool = self._event(record), name_of(about, "toolName")
        if not calls.is_script(tool, arguments):
            call.id = name_of(about, "toolCallId")
            calls.fill_call(call, tool, arguments, result, bool(about.get("isError")), self._running)
            yield call

    def _event(self, record: Json) -> Event:
        now = self._time_of(record)
        if not self._session or chat.is_over(self._began, self._last, now):
            self._session, self._began = chat.next_session(self._host_session, self._last), now
        self._last = now
        return Event(
            host="openclaw",
            session=self._session,
            time=now,
            cwd=self._cwd,
            project=self._cwd,
            whole_output=self._whole_output,
        )


def _unpacked(packed: object) -> bytes:
    """Large rows are compressed."""
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(packed if isinstance(packed, bytes) else b"") as stream:
            return stream.read(json_lines.LONGEST)
    except zstandard.ZstdError:
        return b""
