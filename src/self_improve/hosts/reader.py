"""What the readers of all hosts' transcripts share. They give the same events that the hooks do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.events.rewound import Rewound
from self_improve.hosts import words
from self_improve.hosts.fields import text_of, words_of
from self_improve.store.disk import json_lines
from self_improve.store.state import turns
from self_improve.text.language import notes
from self_improve.text.language.statement import statements_in

Json = dict[str, Any]
_A_REQUEST = 240
"""Characters. A longer prompt is not typed again and again."""
_FAR_OFF = 4e9
"""In 2096. A time near the end of the calendar breaks the sums that are made with it."""


VERSION = 4
"""Raise it when a reader learns a form: `backfill` then reads again what an earlier one has read."""


@dataclass
class Census:
    """Whether a transcript is in a form that we know. Hosts add records of no use to us all the time."""

    records: int = 0
    knows_the_form: bool = False
    known_calls: int = 0
    other_calls: int = 0

    def count_call(self, is_known: bool) -> None:
        self.known_calls += is_known
        self.other_calls += not is_known

    @property
    def is_foreign(self) -> bool:
        has_nothing = self.records >= 10 and not (self.knows_the_form or self.known_calls)
        return has_nothing or self.other_calls >= max(3, self.known_calls)


class Reader:
    """Reads one file from an offset. Afterwards `offset` is where to go on, which is before any unanswered call."""

    def __init__(self, file: Path, offset: int = 0, is_known: Callable[[str], bool] = lambda call_id: False) -> None:
        self.file, self.offset = file, offset if offset <= file.stat().st_size else 0
        self.last_turn_at = self._position = self.offset
        """The offset of the last prompt that began a turn."""
        self.unreadable = 0
        self.with_words = False
        """Set it to get `said` and `reply` events, and calls' `whole_output`. None of that is redacted yet."""
        self.with_requests = False
        self.is_in_an_unknown_form = False
        """Then `offset` stays where it was, for a version that knows the form."""
        self._is_known, self._census = is_known, Census()
        self._open: dict[str, tuple[int, Event, Json]] = {}
        self._time = file.stat().st_mtime

    def start_directory(self) -> str:
        raise NotImplementedError

    def remote(self) -> str:
        """Of the repository, if the host notes it."""
        return ""

    def version(self) -> str:
        """Of the host."""
        return ""

    def rewound(self) -> Rewound:
        """Ask after `events`. It has what was rewound in the part that was read, even if it was typed before that."""
        return Rewound()

    @property
    def _whole_output(self) -> str | None:
        """What each event starts with: see `Event.whole_output`."""
        return "" if self.with_words else None

    def _first_open(self) -> list[int]:
        return [start for start, _, _ in self._open.values()]

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        raise NotImplementedError

    def _event(self, record: Json) -> Event:
        """With what all of that record's events have in common."""
        raise NotImplementedError

    def events(self) -> Iterator[Event]:
        position = self.offset
        with self.file.open("rb", buffering=1 << 20) as lines:
            lines.seek(position)
            for line, size in json_lines.bounded(lines):
                record = json_lines.parse(line)
                if record is None and not line.endswith(b"\n"):
                    self.unreadable += line.count(b"}\r{")
                    break  # Still being written, or cut off.
                if record is None:
                    self.unreadable += bool(line.strip())
                else:
                    self._census.records += not self.offset  # A later part may hold nothing but bookkeeping.
                    self._position = position
                    yield from self._unless_too_deep(record, position)
                position += size
        self.is_in_an_unknown_form = self._census.is_foreign
        if not self.is_in_an_unknown_form:
            self.offset = min(self._first_open(), default=position)

    def _unless_too_deep(self, record: Json, position: int) -> Iterator[Event]:
        try:
            yield from self._of_record(record, position)
            self._census.knows_the_form |= bool(self._open)
        except RecursionError:
            self.unreadable += 1

    def _typed(self, prompt: Event, typed: str, prompt_id: str = "", begins_a_turn: bool = True) -> Iterator[Event]:
        self._census.knows_the_form = True
        if not typed:
            return
        prompt.kind, prompt.text, prompt.prompt_id = "prompt", typed, prompt_id or words.name(typed)
        if begins_a_turn:
            prompt.prompt_sign, self.last_turn_at = turns.sign_of(typed), self._position
        if self.with_words:
            yield prompt.but(kind="said")
        yield from statements_in(prompt)
        for cue, text in notes.of_prompt(typed)[:1] if self.with_requests and len(typed) < _A_REQUEST else ():
            if cue == "request":
                yield prompt.but(kind="request", id=prompt.prompt_id, text=text)

    def _replied(self, record: Json, content: object) -> Iterator[Event]:
        self._census.knows_the_form = True
        if self.with_words and (text := words_of(content).strip()):
            reply = self._event(record)
            reply.kind, reply.text = "reply", text
            yield reply

    def _time_of(self, record: Json) -> float:
        try:
            time = clock.parse(text_of(record, "timestamp"))
            self._time = time if 0 <= time < _FAR_OFF else self._time
        except (ValueError, OverflowError, OSError):
            pass  # It keeps its place after the record before it.
        return self._time


def first_record(file: Path) -> Json:
    with file.open("rb") as lines:
        return json_lines.parse(lines.readline(1 << 20)) or {}
