"""What the judge has found about single lines of a project's instruction files."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import Literal

from self_improve.store.ledger.cells import Sql

FindingKind = Literal["misleads", "broken", "conflicts", "stale"]


@dataclass(frozen=True)
class JudgedLine:
    project: str
    line: str
    """The line's name, which changes with its words. So an answer lapses when the line is edited."""
    kind: FindingKind
    """`broken` only gives the line a Check. Its dry run tells whether any call broke it."""
    why: str = ""
    old: str = ""
    new: str = ""
    """The part of the line that is wrong, and what takes its place."""
    other: str = ""
    """The name of the line that it conflicts with, or the id of that advice's entry or prompt."""
    calls: str = ""
    """The ids of the calls that it misled, with spaces between them."""
    check: str = ""

    def mended(self, text: str) -> str | None:
        """The line's text with the judge's edit. None if it gave none."""
        return text.replace(self.old, self.new, 1) if self.old else None


class JudgedLines:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def of(self, project: str) -> list[JudgedLine]:
        return [JudgedLine(*row) for row in self._sql.rows("SELECT * FROM judged_lines WHERE project = ?", project)]

    def put(self, judged: JudgedLine) -> None:
        self._sql.run("INSERT OR REPLACE INTO judged_lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(judged))
