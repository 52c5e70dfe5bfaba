"""The approved guards that enforce a line of an instruction file. Each follows that line's later edits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from self_improve.store.disk import files
from self_improve.store.ledger.change import Guard, LineGuard, Proposal
from self_improve.store.problem import Problem
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.instructions import context, lines, published, rules
from self_improve.text.instructions.lines import Line


@dataclass(frozen=True)
class Held:
    """A guard as its line has it now."""

    approved: LineGuard
    guard: Guard
    line: Line

    @property
    def reason(self) -> str:
        """What the agent is told."""
        said = one_line(redacted(rules.said_by(self.line) or self.line.whole), 400)
        return f"{said} ({one_line(self.approved.file, 200)}:{self.line.number})"


def approved_in(approved: list[Proposal], project: str) -> list[LineGuard]:
    return [line for proposal in approved if proposal.project == project for line in proposal.lines]


def file_of(line: LineGuard, checkout: str) -> Path:
    return Path(checkout, os.path.expanduser(line.file))


def in_force(approved: list[Proposal], project: str, checkout: str) -> Iterator[Held]:
    """Without those whose line is gone from this checkout, or no longer says which calls to stop."""
    lines_in = cache(_lines_in)
    for old in approved_in(approved, project):
        line = rules.successor(old.words, lines_in(file_of(old, checkout)), old.others)
        if line and (check := _check_now(old, line)):
            yield Held(old, Guard(check, old.paths), line)


def _lines_in(file: Path) -> list[Line]:
    try:
        return lines.read(files.read(file)) if file.is_file() else []
    except (Problem, OSError):  # `audit` names the cause.
        return []


def _check_now(old: LineGuard, line: Line) -> str:
    """A published Check is a comment, which readers of the file do not see. So a new one needs the user's yes."""
    if context.is_withdrawn(line):
        return ""
    if given := published.check_in(line.text):
        return old.check if given == old.check or rules.asks_the_same(old.words, line.whole) else ""
    if rules.asks_the_same(old.words, line.whole):
        return rules.check_of(line) or old.check
    return rules.check_of(line)
