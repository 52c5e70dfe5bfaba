"""From lines to records. Each line finds its own format, so one file may mix them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from self_improve.logs.readers import application, containers, fields, json_lines, logfmt, syslog, traces, web
from self_improve.logs.readers.layout import Reader
from self_improve.logs.readers.levels import of_words
from self_improve.logs.readers.stream import LONGEST, TOO_LONG, without_colour
from self_improve.logs.record import ERROR, Record

# No line fits two of these, so trying the last one first changes only the speed.
_FORMATS = (json_lines, logfmt, containers, application, syslog, web)
_READERS: tuple[Reader, ...] = tuple(read for one in _FORMATS for read in one.READERS)


def _find(line: str, tried: Reader | None) -> tuple[Record, Reader] | None:
    if line[:1] in " \t":  # part of a trace, unless it starts with a date
        line, tried = line.lstrip(), None
        if not (line[:4].isdigit() and line[4:5] == "-"):
            return None
    for read in _READERS:
        if read is not tried and (record := read(line)):
            return record, read
    return None


def read_text(text: str) -> Record | None:
    """A log's line that came as a string in an array."""
    first, _, rest = without_colour(text).encode(errors="replace").decode().partition("\n")
    if not (found := _find(first, None)) or not found[0][1]:
        return None
    time, level, message, module = found[0]
    return time, level, traces.joined(message, rest), module


class Assembly:
    def __init__(self, skip: Callable[[int, str, str], None], request: dict[str, str]) -> None:
        self._skip, self._request = skip, request
        self._outer = self._inner = _READERS[0]
        self._ready: list[Record] = []
        self._last: Record | None = None
        self._trace: traces.Trace | None = None
        self._time: float | None = None
        self._partial: tuple[int, float | None, str] | None = None
        self._json: list[tuple[int, str]] = []
        self._json_size = 0

    def records(self, lines: Iterable[tuple[int, str]]) -> Iterator[Record]:
        read, ready = self._outer, self._ready
        busy = False
        for number, line in lines:
            record = read(line) if len(line) <= LONGEST else None
            if record and record[1] and not busy:
                if self._last:
                    yield self._last
                self._last = record
                continue
            self._unusual(number, line, record)
            if ready:
                yield from ready
                ready.clear()
            read, busy = self._outer, bool(self._trace or self._json or self._partial)
        self._end_json()
        self._end_partial()
        self._begin(None)
        yield from ready

    def _begin(self, record: Record | None) -> None:
        if last := self._last:
            self._ready.append((last[0], last[1], self._trace.message(last[2]), last[3]) if self._trace else last)
            self._time = last[0]
        self._last, self._trace = record, None

    def _unusual(self, number: int, line: str, record: Record | None) -> None:
        if self._json:
            if line[:1] in ' \t}]"' and self._json_size < LONGEST:
                self._json.append((number, line))
                self._json_size += len(line) + 1
                if line.startswith(("}", "]")):
                    self._end_json()
                return
            self._end_json()
        if len(line) > LONGEST:
            self._unread(number, TOO_LONG, line)
            return
        if not record and (found := _find(line, self._outer)):
            record, self._outer = found
        if record and not record[1]:
            self._unwrap(number, record)
            return
        if self._partial:
            self._end_partial()
        if record:
            self._begin(record)
        elif line.startswith(("{", "[{")) or line == "[" or (not self._trace and line.lstrip().startswith('{"')):
            self._json, self._json_size = [(number, line)], len(line)
        elif line.strip():
            self._loose(number, line, None)

    def _unwrap(self, number: int, record: Record) -> None:
        time, _, text, more = record
        if self._partial:
            number, time, start = self._partial
            text, self._partial = start + text if len(start) <= LONGEST else start, None
        if more == containers.PARTIAL:
            self._partial = number, time, text
        elif len(text) > LONGEST:
            self._unread(number, TOO_LONG, text)
        elif text.strip():
            text = without_colour(text if text.isascii() else text.encode(errors="replace").decode())
            inner = self._inner(text)
            if not inner and (found := _find(text, self._inner)):
                inner, self._inner = found
            if inner and inner[1]:  # the runtime's time has a year and a zone, which the program's may lack
                self._begin((inner[0] if time is None else time, inner[1], inner[2], inner[3]))
            elif text.strip():
                self._loose(number, text, time)

    def _end_partial(self) -> None:
        if self._partial:
            self._unwrap(0, (None, containers.WRAPPED, "", ""))

    def _end_json(self) -> None:
        """JSON over several lines, with many entries in one line, or too loose for the quick parser."""
        lines, self._json = self._json, []
        if not lines:
            return
        text = "\n".join(line for _, line in lines).rstrip().removesuffix(",")
        value = json_lines.parse(text)
        if value is None:
            for number, line in lines:
                if record := read_text(line.strip().removesuffix(",")) if line.lstrip().startswith("{") else None:
                    self._begin(record)
                elif line.strip():
                    self._unread(number, "broken or too deeply nested JSON", line)
            return
        for entry in json_lines.entries(value, self._request):
            record = fields.read(entry) if type(entry) is dict else read_text(entry) if type(entry) is str else None
            if not record:
                self._unread(lines[0][0], json_lines.NO_RECORD, text)
            elif record[1]:
                self._begin(record)
            else:
                self._unwrap(lines[0][0], record)

    def _loose(self, number: int, line: str, time: float | None) -> None:
        """A line with no header of its own."""
        if last := self._last:
            trace = self._trace or traces.Trace(last[2])
            if trace.take(line, last[1]):
                self._trace = trace
                return
        if traces.starts(line):
            self._begin(None)
            self._last = self._time if time is None else time, ERROR, line.rstrip(), ""
            self._trace = traces.Trace(line.rstrip(), alone=True)
        elif time is not None:
            self._begin((time, of_words(line), line.strip(), ""))
        else:
            self._skip(number, "no time and no level", line)

    def _unread(self, number: int, cause: str, line: str) -> None:
        self._begin(None)  # a trace after it is not that of the record before it
        self._skip(number, cause, line)
