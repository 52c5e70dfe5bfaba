"""Keeps out what was forgotten, by salted hashes alone. What is said or happens afterwards is new, and comes in."""

from __future__ import annotations

import hashlib
import re
import secrets
import sqlite3
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger.lesson import Words
from self_improve.text.stored_forms import as_typed, strings

SAME_MOMENT = 600
"""Seconds, within which two sessions' events with one id are one event."""
_COMMON_FIRST = " etaoinsrlcdh/pum.-fgbywv_012k"
_ESCAPE = re.compile(r'(?<!\\)(?:(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt"/])')
_THE_COMMAND = re.compile(r"self.improve.{0,2000}\bforget\b", re.DOTALL)


@dataclass
class _Tombstone:
    time: float
    salt: str
    phrases: list[tuple[int, str, int, str]]
    """The length, one rare letter and its place, and the hash. Only where that letter stands is a text hashed."""
    events: dict[str, list[tuple[str, float]]]
    """By the hash of the id: the session and the time."""
    lessons: list[str]

    def hash(self, text: str) -> str:
        return hashlib.sha256((self.salt + text).encode("utf-8", "surrogatepass")).hexdigest()[:32]

    def phrases_in(self, plain: str) -> list[str]:
        found = []
        for length, letter, place, wanted in self.phrases:
            at = plain.find(letter, place)
            while at >= 0 and self.hash(plain[at - place : at - place + length]) != wanted:
                at = plain.find(letter, at + 1)
            found += [plain[at - place : at - place + length]] if at >= 0 else []
        return found


class Tombstones:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    @cached_property
    def _tombstones(self) -> list[_Tombstone]:
        return [_Tombstone(**codec.loads(data)) for (data,) in self._sql("SELECT data FROM tombstones")]

    @property
    def exist(self) -> bool:
        return bool(self._tombstones)

    def add(
        self, time: float, phrases: list[str], events: Iterable[Event], keys: Iterable[str], entries: list[Entry]
    ) -> None:
        """`keys` are lessons' keys."""
        tombstone = _Tombstone(time, secrets.token_hex(8), [], {}, [])
        for plain in map(_plain, map(as_typed, phrases)):
            letter = max(plain, key=lambda character: _COMMON_FIRST.find(character) % (len(_COMMON_FIRST) + 1))
            tombstone.phrases.append((len(plain), letter, plain.index(letter), tombstone.hash(plain)))
        for event in events:
            tombstone.events.setdefault(tombstone.hash(event.id.partition("@")[0]), []).append(
                (event.session, event.time)
            )
        tombstone.lessons = sorted(
            map(tombstone.hash, {*keys, *(_words(entry.summary, entry.fix) for entry in entries)})
        )
        self._tombstones.append(tombstone)
        self._sql("INSERT INTO tombstones (data) VALUES (?)", (codec.dumps(asdict(tombstone)),))

    def phrases_in(self, text: str, time: float = 0) -> list[str]:
        """The forgotten texts that this one holds, if it is from before they were forgotten."""
        tombstones = [tombstone for tombstone in self._tombstones if tombstone.phrases and time <= tombstone.time]
        forms = {text, _ESCAPE.sub(_unescaped, text)} if tombstones else set()
        forms |= set(map(as_typed, forms))
        return [
            phrase for plain in map(_plain, forms) for tombstone in tombstones for phrase in tombstone.phrases_in(plain)
        ]

    def bar_event(self, event: Event) -> bool:
        if not self._tombstones:
            return False
        for tombstone in (tombstone for tombstone in self._tombstones if event.time <= tombstone.time):
            # A fork of a session repeats its events under another name.
            same = tombstone.events.get(tombstone.hash(event.id.partition("@")[0]), ())
            if any(session == event.session or abs(time - event.time) < SAME_MOMENT for session, time in same):
                return True
        # An agent's call of `forget` ends after it, and names the text.
        time = 0 if _THE_COMMAND.search(event.text) else event.time
        return bool(self.phrases_in("\0".join(strings(vars(event) | {"transcript": ""})), time))

    def bar_sighting(self, seen: Words) -> bool:
        keys = (f"{seen.origin}|{seen.key}", f"|{seen.key}")
        if any(
            seen.time <= tombstone.time and tombstone.hash(key) in tombstone.lessons
            for tombstone in self._tombstones
            for key in keys
        ):
            return True
        return bool(self._tombstones and self.phrases_in("\0".join((seen.summary, seen.fix, seen.rule)), seen.time))

    def bar_words(self, summary: str, fix: str) -> bool:
        words = _words(summary, fix) if self._tombstones else ""
        return any(tombstone.hash(words) in tombstone.lessons for tombstone in self._tombstones if tombstone.lessons)

    def bar_entry(self, entry: Entry) -> bool:
        return self.bar_words(entry.summary, entry.fix)


def _words(summary: str, fix: str) -> str:
    return _plain(f"{summary} {fix}")


def _plain(text: str) -> str:
    return re.sub(r"\\+", r"\\", " ".join(unicodedata.normalize("NFC", text).lower().split()))


def _unescaped(escape: re.Match[str]) -> str:
    return str(codec.loads('"{}"'.format(re.sub(r"\\+", r"\\", escape[0]))))
