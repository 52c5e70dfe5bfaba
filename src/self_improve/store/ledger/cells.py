"""Runs SQL on any text. SQLite refuses a lone surrogate, which a path or a transcript can hold."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

_AT_ONCE = 900
"""Values in one query. SQLite before 3.32 allows 999."""


def stored(value: object) -> object:
    """A text that is not valid Unicode is kept as bytes."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode(errors="surrogatepass")
    return value


def loaded(row: Sequence[Any]) -> list[Any]:
    return [cell.decode(errors="surrogatepass") if type(cell) is bytes else cell for cell in row]


class Sql:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def run(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(query, [stored(value) for value in values])

    def rows(self, query: str, *values: object) -> list[Sequence[Any]]:
        rows = self.run(query, *values).fetchall()
        if bytes in set(map(type, chain.from_iterable(rows))):
            return [loaded(row) for row in rows]
        return rows

    def rows_for(self, query: str, values: Sequence[object]) -> list[Sequence[Any]]:
        """The query has one `{}`, which stands for a list of all the values."""
        found = []
        for start in range(0, len(values), _AT_ONCE):
            some = values[start : start + _AT_ONCE]
            found += self.rows(query.format(", ".join("?" * len(some))), *some)
        return found

    def insert(self, table: str, values: dict[str, object]) -> int:
        """Returns the number of the new row."""
        query = f"INSERT INTO {table} ({quoted(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.run(query, *values.values()).lastrowid or 0

    def update(self, table: str, number: int, values: dict[str, object]) -> None:
        settings = ", ".join(f'"{name}" = ?' for name in values)
        self.run(f"UPDATE {table} SET {settings} WHERE rowid = ?", *values.values(), number)


def quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)
