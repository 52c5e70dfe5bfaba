"""CSV with a header row, separated by commas, semicolons, tabs or bars."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator

from self_improve.logs.readers import fields
from self_improve.logs.readers.stream import LONGEST, TOO_LONG
from self_improve.logs.record import Record

_MOST_LINES = 2000  # in one row; beyond that, a quote was left open


def header(line: str) -> tuple[str, tuple[str, ...]] | None:
    """The separator and the columns, if the line names a message and a level or a time."""
    if len(line) > 10_000 or line.lstrip().startswith(("{", "[")):
        return None
    for separator in ",;\t|":
        names = tuple(name.strip() for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        role = fields.roles(names)
        if role["message"] and (role["level"] or role["time"]) and not any(name[:4].isdigit() for name in names):
            return separator, names
    return None


def records(
    lines: Iterator[tuple[int, str]], separator: str, names: tuple[str, ...], skip: Callable[[int, str, str], None]
) -> Iterator[Record]:
    read, width, heading = fields.plan(names), len(names), list(names)
    ends_in_message = fields.roles(names)["message"][0] == names[-1]
    first: list[str] = []
    replaying = False
    taken: list[tuple[int, str]] = []
    again: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        """The row's first line, and as many more as its quotes ask for."""
        while True:
            if first:
                yield first.pop() + "\n"
            elif replaying or len(taken) >= _MOST_LINES or not (line := next(lines, None)):
                return
            else:
                taken.append(line)
                yield line[1] + "\n"

    def reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)

    def numbered() -> Iterator[tuple[int, str]]:
        nonlocal replaying
        for line in lines:
            yield line
            if again:  # each on its own this time, so that no line is read more than twice
                replaying = True
                yield from again
                again.clear()
                replaying = False

    rows = reader()
    for number, line in numbered():
        if len(line) > LONGEST:
            skip(number, TOO_LONG, line)
            continue
        if '"' not in line:
            row = line.split(separator)
        else:
            first.append(line)
            taken.clear()
            try:
                row = next(rows)
            except csv.Error as error:
                too_long = "limit" in str(error) and not taken
                skip(number, "a CSV field over the limit" if too_long else "a CSV row with a stray quote", line)
                again.extend(taken)
                rows = reader()
                continue
        if len(row) != width:
            if not line.strip():
                continue
            if len(row) > width and ends_in_message:
                row[width - 1 :] = [separator.join(row[width - 1 :])]
            elif len(row) > width:
                skip(number, f"a CSV row of {len(row)} fields under a header of {width}", line)
                continue
            elif fields.roles(names[: len(row)])["message"]:
                row += [""] * (width - len(row))
            else:
                skip(number, f"a CSV row of {len(row)} fields under a header of {width}", line)
                continue
        record = read(dict(zip(names, map(str.strip, row))))  # noqa: B905 (the keyword costs a tenth of a row)
        if record and record[1]:
            yield record
        elif row != heading and line.strip():  # files that were joined repeat it
            skip(number, "a CSV row without a message and a level or time", line)
