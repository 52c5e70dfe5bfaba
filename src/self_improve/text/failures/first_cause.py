"""Finds the first cause whose wording a program's output has."""

from __future__ import annotations

from self_improve.text.failures.cause import Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.step import Step


QUOTES = "'\"`‘’“”"


class Matcher:
    def __init__(self, causes: tuple[Cause, ...]) -> None:
        self._causes = causes
        self._rows: list[tuple[str, Cause, str]] = []

    def match(self, lines: list[str], command: str, ran: list[Step]) -> tuple[Cause, str, str] | None:
        """The cause, the subject and the line."""
        if not self._rows:  # Not at import, which every failing call's hook pays for.
            self._rows = [(_needle(wording), cause, wording) for cause in self._causes for wording in cause.wordings]
        lowered = [line.lower() if line.isascii() else "".join(c.lower()[0] for c in line) for line in lines]
        whole = "\n".join(lowered)
        for needle, cause, wording in [row for row in self._rows if row[0] in whole]:
            for line, lower in zip(lines, lowered, strict=True):
                subject = _fit(wording, line, lower) if needle in lower else None
                if subject is not None and cause.subject:
                    subject = cause.subject(Match(subject, line, command, ran))
                if subject is not None:
                    return cause, subject, line
        return None


def masked(line: str) -> str:
    """A line without what changes from one run to the next: numbers, ids and paths."""
    words = []
    for word in line.lower().split():
        bare = word.strip(QUOTES + "()[]{}<>,.:;")
        if "/" in bare or "\\" in bare:
            bare = "PATH"
        elif bare[:1].isdigit() or sum(map(str.isdigit, bare)) > 2:
            bare = "N"
        if bare:
            words.append(bare)
    return " ".join(words[:16])


def _needle(wording: str) -> str:
    return max(wording.lstrip("^").replace("{}", "*").split("*"), key=len)


def _fit(wording: str, line: str, lower: str) -> str | None:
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
    if after and len(words) > 1 and words[0][0] == words[-1][-1] == "'" and ("/" in words[0] or "\\" in words[0]):
        return line[start:end].strip()[1:-1]  # A path with a space.
    subject = words[-1] if after else words[0].partition("</")[0]
    return subject.rstrip(".,;:").strip(QUOTES).rstrip(",") or None
