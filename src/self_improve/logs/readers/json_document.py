"""A JSON array of entries, bare or in a request object, read a block at a time however long it is.

ijson would stop for good at a broken entry, a trailing comma, NaN or a raw tab. Here each costs one entry at most.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import orjson

from self_improve.logs.readers import fields
from self_improve.logs.readers.json_lines import LISTS, NO_RECORD, note
from self_improve.logs.readers.levels import of_words
from self_improve.logs.readers.stream import BLOCK, LONGEST, TOO_LONG
from self_improve.logs.record import Record

_decode = json.JSONDecoder(strict=False).raw_decode
_ARRAY = re.compile(r'\s*\[\s*(?:[{"]|\]\s*$|null\b|\d{1,20}\s*,|\[\s*[\[{]|$)').match
_KEY = re.compile(r'\s*[{,]\s*"([^"\\]{0,200})"\s*:\s*').match
_SOLID = re.compile(r"\S").search
_BETWEEN = re.compile(r"\}\s{0,200},\s{0,200}(?=\{)").search
_TOO_DEEP = "JSON nested too deeply"


class _Damaged(Exception):
    pass


def opening(head: str) -> tuple[int, dict[str, Any] | None] | None:
    """Where the entries start, and the members of the request object before them. None if it is no such document."""
    if _ARRAY(head):
        return head.index("[") + 1, None
    at, members = 0, dict[str, Any]()
    while head.lstrip().startswith("{") and len(members) < 50 and (key := _KEY(head, at)):
        if key[1].lower() in LISTS and head.startswith("[", key.end()):
            is_entry = fields.roles(members)["message"] and (key[1] != "logs" or fields.read(members))
            return None if is_entry else (key.end() + 1, members)
        try:
            members[key[1]], at = _decode(head, key.end())
        except (ValueError, RecursionError):
            break
    return None


class Document:
    def __init__(
        self,
        head: str,
        blocks: Iterator[str],
        skip: Callable[[int, str, str], None],
        read_text: Callable[[str], Record | None],
    ) -> None:
        self._text, self._blocks, self._skip, self._read_text = head, blocks, skip, read_text
        self._at = self._counted = 0
        self._line = 1
        self._fresh = True

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def rest(self) -> Iterator[str]:
        return chain([self._text[self._at :]], self._blocks)

    def following(self) -> tuple[int, dict[str, Any] | None] | None:
        """The opening of another document, as when files were joined."""
        if not self._peek():
            return None
        if len(self._text) - self._at < BLOCK:
            self._more()
        found = opening(self._text[self._at : self._at + BLOCK])
        return found and (self._at + found[0], found[1])

    def records(self, start: int, members: dict[str, Any] | None, request: dict[str, str]) -> Iterator[Record]:
        self._at = start
        note(members or {}, request)
        while (first := self._peek()) != "]":
            if not first:
                self._skip(self.line, "the JSON ends before its array does", "")
                return
            if first == ",":
                self._at += 1
            elif self._fresh and (batch := self._batch()):
                yield from batch
            else:
                try:
                    yield from self._entry()
                except _Damaged as cause:
                    if not self._recover(str(cause)):
                        return
        self._at += 1
        if members is not None:
            self._closing(request)

    def _more(self) -> bool:
        block = next(self._blocks, "")
        if block:
            self._line = self.line
            self._text, self._at, self._counted, self._fresh = self._text[self._at :] + block, 0, 0, True
        return bool(block)

    def _peek(self) -> str:
        while not (found := _SOLID(self._text, self._at)):
            self._at = len(self._text)
            if not self._more():
                return ""
        self._at = found.start()
        return found[0]

    def _batch(self) -> list[Record]:
        """All the whole entries in hand at once. A cut in the wrong place cannot parse, so guessing is safe."""
        self._fresh = False
        end = len(self._text)
        for _ in range(40):
            end = self._text.rfind("}", self._at, end)
            if end < 0 or ((found := _BETWEEN(self._text, end, end + 500)) and found.start() == end):
                break
        try:
            values = orjson.loads(f"[{self._text[self._at : end + 1]}]")
        except orjson.JSONDecodeError:
            return []
        records = [record for value in values if type(value) is dict and (record := fields.read(value)) and record[1]]
        if not records or len(records) < len(values):
            return []  # one at a time, they have line numbers
        self._at = end + 1
        return records

    def _value(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _decode(self._text, self._at)
                if end < len(self._text) or not self._more():
                    return value, end
                continue
            except RecursionError:
                raise _Damaged(_TOO_DEEP) from None
            except json.JSONDecodeError as error:
                unfinished = error.pos > len(self._text) - 12 or error.msg.startswith("Unterminated")
            except ValueError:  # a number of thousands of digits
                unfinished = False
            if unfinished and len(self._text) - self._at > LONGEST:
                raise _Damaged(TOO_LONG)
            if not (unfinished and self._more()):
                raise _Damaged("JSON that is cut short" if unfinished else "broken JSON")

    def _entry(self) -> Iterator[Record]:
        value, end = self._value()
        record = fields.read(value) if type(value) is dict else self._read_text(value) if type(value) is str else None
        if record and not record[1]:
            inner = self._read_text(record[2]) or (None, of_words(record[2]), record[2], "")
            record = record[0] or inner[0], inner[1], inner[2], inner[3]
        if record:
            yield record
        else:
            self._skip(self.line, NO_RECORD, self._text[self._at : min(end, self._at + 1000)])
        self._at = end

    def _recover(self, cause: str) -> bool:
        """Moves to the next entry. With none in sight, each line that is left counts as unread."""
        line = self.line
        self._skip(line, cause, self._text[self._at : self._at + 1000])
        if cause == _TOO_DEEP:  # it is at least this long, and trying each of its levels in turn is slow
            self._at = min(self._at + 800, len(self._text))
        while not (found := _BETWEEN(self._text, self._at)):
            self._at = max(self._at, len(self._text) - 500)
            if not self._more():
                self._at = len(self._text.rstrip())
                self._counted = min(self._counted, self._at)
                for number in range(line + 1, self.line + 1):
                    self._skip(number, cause, "")
                return False
        self._at = found.end()
        return True

    def _closing(self, request: dict[str, str]) -> None:
        """The members after the array."""
        while self._peek() == ",":
            if len(self._text) - self._at < BLOCK:
                self._more()
            if not (key := _KEY(self._text, self._at)):
                break
            self._at = key.end()
            try:
                value, end = self._value()
            except _Damaged:
                if self._peek():
                    return  # the caller reads what is left as lines, and counts them
                break
            if key[1].lower() in LISTS and value:
                self._skip(self.line, "a second list of entries", key[1])
            note({key[1]: value}, request)
            self._at = end
        if not (last := self._peek()):
            self._skip(self.line, "the JSON ends before its object does", "")
        self._at += last == "}"
