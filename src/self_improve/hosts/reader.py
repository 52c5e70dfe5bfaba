"""What the readers of all hosts' transcripts share. They give the same events that the hooks do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hosts import words
from self_improve.hosts.fields import text_of, words_of
from self_improve.store.disk import json_lines
from self_improve.text.language import notes
from self_improve.text.language.statement import statements_in

Json = dict[str, Any]
_A_REQUEST = 240
"""Characters. A longer prompt is not typed again and again."""
_FAR_OFF = 4e9
"""In 2096. A time near the end of the calendar breaks the sums that are made with it."""


class Reader:
    """Reads one file from an offset. Afterwards `offset` is where to go on, which is before any unanswered call."""

    def __init__(self, file: Path, offset: int = 0, is_known: Callable[[str], bool] = lambda call_id: False) -> None:
        self.file, self.offset = file, offset if offset <= file.stat().st_size else 0
        self.unreadable = 0
        self.with_words = False
        """Set it to get `said` and `reply` events too. They are not redacted yet: see `words.worth_keeping`."""
        self.with_requests = False
        self._is_known = is_known
        self._open: dict[str, tuple[int, Event, Json]] = {}
        self._time = file.stat().st_mtime

    def start_directory(self) -> str:
        raise NotImplementedError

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
                    yield from self._unless_too_deep(record, position)
                position += size
        self.offset = min((start for start, _, _ in self._open.values()), default=position)

    def _unless_too_deep(self, record: Json, position: int) -> Iterator[Event]:
        try:
            yield from self._of_record(record, position)
        except RecursionError:
            self.unreadable += 1

    def _typed(self, prompt: Event, typed: str, prompt_id: str = "") -> Iterator[Event]:
        if not typed:
            return
        prompt.kind, prompt.text, prompt.prompt_id = "prompt", typed, prompt_id or words.name(typed)
        if self.with_words:
            yield prompt.but(kind="said")
        yield from statements_in(prompt)
        for cue, text in notes.of_prompt(typed)[:1] if self.with_requests and len(typed) < _A_REQUEST else ():
            if cue == "request":
                yield prompt.but(kind="request", id=prompt.prompt_id, text=text)

    def _replied(self, record: Json, content: object) -> Iterator[Event]:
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
