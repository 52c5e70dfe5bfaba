"""The programs, scripts and paths that a lesson counts on, or says are missing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from self_improve.text.excerpt import code
from self_improve.text.language.stance import AGAINST

_CLAUSE = re.compile(r"[;，；。]|[.,:] | - |\bbut\b|\band always\b")
_NAME = r"[A-Za-z0-9_][\w.+:-]*(?<![.:])"
_RUNNER = "npm|pnpm|yarn|bun|make|just"
_SCRIPT = re.compile(rf"\b({_RUNNER})(?: run)? ({_NAME})", re.ASCII)
_PROGRAM = re.compile(rf"(?:(?<!\S)`|\b(?i:run|use|with|via) |用 ?)({_NAME})(?![\w/])", re.ASCII)
_PATH = re.compile(r"(?<![\w/.:@~$*-])(?:~?/)?[\w.@-]+(?:/[\w.@-]+)*/?(?![\w/*])", re.ASCII)
_NO_PROGRAM = re.compile(rf"`?({_NAME})`? (?:is not|isn['’]t) (?:on (?:the )?PATH|installed|available)", re.ASCII)
_NO_SCRIPT = re.compile(rf"There is no `({_RUNNER})` \w+ `({_NAME})`", re.ASCII)
_MOST = 12


@dataclass(frozen=True)
class Thing:
    kind: Literal["program", "script", "path"]
    name: str
    runner: str = ""
    is_there: bool = True
    """According to the lesson."""

    @property
    def change(self) -> str:
        """What makes the lesson untrue."""
        name = f"the {self.runner} script {code(self.name)}" if self.runner else code(self.name)
        return f"{name} is {'gone' if self.is_there else 'there now'}"


def named(fact: str, advice: str) -> list[Thing]:
    """What it warns against is left out: "never edit `dist/`" holds while there is no `dist/`."""
    missing = [Thing("program", name, is_there=False) for name in _NO_PROGRAM.findall(fact)]
    missing += [Thing("script", name, runner, is_there=False) for runner, name in _NO_SCRIPT.findall(fact)]
    needed = (thing for clause in _CLAUSE.split(advice) for thing in _needed(re.split(AGAINST, clause, flags=re.I)[0]))
    names = {thing.name for thing in missing}
    return list(dict.fromkeys([*missing, *(thing for thing in needed if thing.name not in names)]))[:_MOST]


def _needed(clause: str) -> Iterator[Thing]:
    yield from (Thing("script", name, runner) for runner, name in _SCRIPT.findall(clause))
    paths = (word.rstrip(".") for word in _PATH.findall(clause))
    yield from (Thing("path", word) for word in paths if "/" in word or "." in word)
    yield from (Thing("program", name) for name in _PROGRAM.findall(clause))
