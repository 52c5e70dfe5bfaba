"""One log, from a file or stdin, whatever its format."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import IO

from self_improve.logs.readers import delimited, json_document
from self_improve.logs.readers.assembly import Assembly, read_text
from self_improve.logs.readers.stream import Stream, lines
from self_improve.logs.readers.times import across_new_year
from self_improve.logs.record import Record, Unread
from self_improve.store.problem import Problem
from self_improve.text.excerpt import one_line, redacted

_SAMPLE = 100
_TITLES = 8  # lines that an export may put above its header


class Log:
    def __init__(self, source: Path | str, unread: Unread, advance: Callable[[int], None] = lambda _: None) -> None:
        """`source` is "-" for stdin. `advance` gets the number of bytes in each block, as it is read."""
        self._path = None if str(source) == "-" else Path(source)
        self._unread, self._advance = unread, advance
        self._showing = True
        self.name = "stdin" if self._path is None else str(source)
        self.size: int | None = None
        self.request: dict[str, str] = {}
        """A request object's `action`, `strategy` and `target_file`, once `records` is exhausted."""
        if self._path is not None:
            try:
                status = self._path.stat()
            except OSError as error:
                raise self._problem(error) from None
            if S_ISDIR(status.st_mode):
                raise Problem(f"{self.name} is a directory. Name the logs in it, such as {self._path / '*.log'}.")
            self.size = status.st_size if S_ISREG(status.st_mode) else None

    def records(self) -> Iterator[Record]:
        return chain.from_iterable(self._parts())

    def _parts(self) -> Iterator[Iterator[Record]]:
        with self._open() as file:
            stream = Stream(self.name, file, self._advance)
            blocks = self._guarded(stream.blocks())
            head, line = next(blocks, ""), 1
            if opening := json_document.opening(head):
                document = json_document.Document(head, blocks, self._skip, read_text)
                yield document.records(*opening, self.request)
                while opening := document.following():
                    yield document.records(*opening, self.request)
                line, blocks = document.line, document.rest()
            else:
                blocks = chain([head], blocks)
            yield self._lines(enumerate(lines(blocks), line))
            if stream.damage:
                self._skip(stream.lines + 1, stream.damage, "")

    def _lines(self, numbered: Iterator[tuple[int, str]]) -> Iterator[Record]:
        above: list[tuple[int, str]] = []
        for number, line in numbered:
            if not (line.strip() or above) or line[:-1] == "sep=":  # Excel's hint
                continue
            if header := delimited.header(line):
                for title in above:
                    if title[1].strip():
                        self._skip(title[0], "above the CSV header", title[1])
                return delimited.records(numbered, *header, self._skip)
            above.append((number, line))
            if len(above) > _TITLES or len(line) > 1000 or line[:1] in ("{", "[") or read_text(line):
                break
        return across_new_year(Assembly(self._skip, self.request).records(chain(above, numbered)))

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self._path is None:
            if sys.stdin is None:
                raise Problem("stdin is closed. Pipe a log in, or name a file.")
            return nullcontext(sys.stdin.buffer)
        try:
            return self._path.open("rb")
        except OSError as error:
            raise self._problem(error) from None

    def _guarded(self, blocks: Iterator[str]) -> Iterator[str]:
        try:
            yield from blocks
        except OSError as error:
            raise self._problem(error) from None

    def _problem(self, error: OSError) -> Problem:
        if isinstance(error, FileNotFoundError):
            return Problem(f"{self.name} does not exist. Check the path, or give - to read stdin.")
        return Problem(f"Cannot read {self.name}: {error.strerror or error}. Check the path and its permissions.")

    def _skip(self, line: int, cause: str, text: str) -> None:
        shown = len(self._unread.samples)
        if self._showing and text:  # redaction is slow, and only the first few are kept
            cause += ": " + one_line(redacted(text, 2 * _SAMPLE), _SAMPLE)
        self._unread.add(self.name, line, cause)
        self._showing = len(self._unread.samples) > shown
