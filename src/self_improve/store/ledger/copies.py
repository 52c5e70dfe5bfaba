"""Which entries each file was last seen to have, with the text of those that no lesson could write again."""

from __future__ import annotations

import ast
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from self_improve.events import codec
from self_improve.events.digest import digest
from self_improve.store.entries.entry import Entry
from self_improve.text.newlines import newline_of
from self_improve.text.redaction.entry_text import redact_entries
from self_improve.text.redaction.redact import redact

Presence = Literal["there", "gone", "overwritten"]
"""`overwritten`: it went as it does when an editor saves a buffer from before the entry was added."""
_COUNTED = ("Recurrence-Count", "Last-Seen", "Verified")


@dataclass(frozen=True)
class Copy:
    id: str
    digest: str
    text: str
    presence: Presence


def digest_of(entry: Entry) -> str:
    """Without the fields that change by themselves."""
    lines = (line for line in entry.text.splitlines() if not any(name in line for name in _COUNTED))
    return digest(" ".join(" ".join(lines).split()))


class Copies:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def of(self, file: Path | str) -> dict[str, Copy]:
        """By id, in the order in which they were first seen."""
        rows = self._sql(
            "SELECT id, digest, text, presence FROM copies WHERE file = ? ORDER BY rowid", (ascii(str(file)),)
        )
        return {
            name: Copy(name, seen, text and codec.loads(text)["text"], presence) for name, seen, text, presence in rows
        }

    def names(self) -> set[tuple[str, str]]:
        """The file and the id of each."""
        return {(ast.literal_eval(file), name) for file, name in self._sql("SELECT file, id FROM copies")}

    def put(self, entry: Entry, with_text: bool) -> None:
        """The text is redacted, since the user may have typed a secret into it."""
        text = codec.dumps({"text": _redacted(entry)}) if with_text else ""
        query = """INSERT INTO copies VALUES (?, ?, ?, ?, 'there') ON CONFLICT (file, id)
                   DO UPDATE SET digest = excluded.digest, text = excluded.text, presence = 'there'"""
        self._sql(query, (ascii(str(entry.file)), entry.id, digest_of(entry), text))

    def set_presence(self, file: Path, entry_id: str, presence: Presence) -> None:
        self._sql("UPDATE copies SET presence = ? WHERE file = ? AND id = ?", (presence, ascii(str(file)), entry_id))

    def drop(self, entry: Entry) -> None:
        """We have taken it out of its file ourselves."""
        self._sql("DELETE FROM copies WHERE file = ? AND id = ?", (ascii(str(entry.file)), entry.id))


def _redacted(entry: Entry) -> str:
    heading, _, rest = entry.text.replace(newline_of(entry.text), "\n").partition("\n")
    before, name, title = heading.partition(entry.id)
    return f"{before}{name}{redact(title)}\n{redact_entries(rest)}"
