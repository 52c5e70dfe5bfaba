"""Finds the first of the `wordings` that a program's output has."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


QUOTES = "'\"`‘’“”"


class Matcher:
    def __init__(self, table: dict[Family, tuple[str, ...]]) -> None:
        self._table = table
        self._rows: list[tuple[str, Family, str]] = []

    def match(self, lines: list[str]) -> tuple[Family, str, str] | None:
        """The family, the subject and the line."""
        if not self._rows:  # Not at import, which every failing call's hook pays for.
            self._rows = [
                (_needle(wording), family, wording) for family, group in self._table.items() for wording in group
            ]
        lowered = [line.lower() if line.isascii() else "".join(c.lower()[0] for c in line) for line in lines]
        whole = "\n".join(lowered)
        for needle, family, wording in [row for row in self._rows if row[0] in whole]:
            for line, lower in zip(lines, lowered, strict=True):
                subject = fit(wording, line, lower) if needle in lower else None
                if subject is not None and (family != "variable" or (subject.isupper() and "_" in subject)):
                    return family, subject, line
        return None


def _needle(wording: str) -> str:
    return max(wording.lstrip("^").replace("{}", "*").split("*"), key=len)


def fit(wording: str, line: str, lower: str) -> str | None:
    """The subject, or "" for a wording without one, or None if the line has another wording."""
    before, has_subject, after = wording.lstrip("^").partition("{}")
    if wording[0] == "^" and not lower.lstrip().startswith(before.partition("*")[0]):
        return None
    start = 0
    for part in before.split("*"):
        start = lower.find(part, start)
        if start < 0:
            return None
        start += len(part)
    if not has_subject:
        return ""
    end = lower.find(after, start) if after else len(line)
    words = line[start:end].split() if end >= 0 else []
    if not words:
        return None
    subject = words[-1] if after else words[0].partition("</")[0]
    return subject.rstrip(".,;:").strip(QUOTES).rstrip(",") or None
