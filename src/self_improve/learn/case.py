"""What a file in `causes/` is given, and what it answers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import DamerauLevenshtein

from self_improve.learn import fixes
from self_improve.learn.calls import Call
from self_improve.learn.difference import FixKind, place
from self_improve.learn.fixes import Fix
from self_improve.text.excerpt import code
from self_improve.text.failures.signature import Signature

NEVER = 0
"""As a number of sessions: no amount of recurrence makes it a lesson."""


def is_one_slip(word: str, other: str) -> bool:
    return DamerauLevenshtein.distance(word, other) == 1


@dataclass
class Case:
    call: Call
    failure: Signature
    later: list[Call]
    earlier: list[Call]

    @cached_property
    def fix(self) -> Fix | None:
        return fixes.find(self.call, self.later)

    def fixed_by(self, *kinds: FixKind) -> Fix | None:
        return self.fix if self.fix and self.fix.kind in kinds else None

    def fixed_without_edit(self, *kinds: FixKind) -> Fix | None:
        return self.fixed_by(*kinds) if self.fix and not self.fix.edited else None

    @property
    def is_typo(self) -> bool:
        """The next call has the word with one slip corrected. A plural, as in `--tag` and `--tags`, is a fair guess."""
        word, tried = self.failure.subject, set(re.findall(r"[\w:-]+", self.call.event.text))
        following = {typed for call in self.later[:2] for typed in re.findall(r"[\w:-]+", call.event.text)} - tried
        near = (typed for typed in following if is_one_slip(word, typed))
        return len(word) > 3 and any(typed.lower().strip("s-") != word.lower().strip("s-") for typed in near)

    @property
    def next_use(self) -> Call | None:
        """The same agent's next use of the same tool, if it comes soon and works."""
        event = self.call.event
        own = [call for call in self.later[:12] if call.event.agent == event.agent]
        return next((call for call in own[:4] if call.event.tool == event.tool and call.worked), None)

    @property
    def host(self) -> str:
        return self.failure.culprit.host if self.failure.culprit else ""

    @property
    def where(self) -> str:
        return f"on {code(self.host)}" if self.host else "here"

    @property
    def job(self) -> str:
        """As it is typed: `npm run lint`, not `npm lint`."""
        step = self.failure.culprit
        if step and step.verb and step.arguments[:1] == ["run"] and step.verb != "run":
            return code(f"{step.program} run {step.verb}")
        if step and re.fullmatch(r"python[\d.]*|node|ruby|php|(?:ba|z)?sh", step.program):
            script = "".join(step.arguments[:1])
            return code(f"{step.program} {script}" if "." in script and script[0] != "-" else step.program)
        return code(self.failure.job or self.call.event.tool)

    def quoted(self, text: str, limit: int = 110) -> str:
        """Without the checkout's path, which is long and differs between worktrees."""
        return code(text.replace(self.call.top + "/", "") if len(self.call.top) > 1 else text, limit)

    @property
    def fails_with(self) -> str:
        return f"{self.job} fails {self.where} with {self.quoted(self.failure.line)}."


@dataclass
class Finding:
    summary: str
    sessions: int = 1
    """In how many sessions it has to be seen to become an entry."""
    fix: Fix | None = None
    everywhere: bool = False
    """True of this machine, not only of this project."""
    key: str = ""
    """If failures with other signatures are the same lesson."""
    in_this_folder: bool = False
    is_general: bool = False
    """The summary is our own sentence, and quotes nothing from the output."""
    fix_words: str = ""
    """Better words than the fix's own."""
    fix_call: Call | None = None
    """For a fix that is no shell command."""


def by_fix(case: Case, fix: Fix, sessions: int = 1) -> Finding:
    """The lesson is the fix itself, whatever the error said."""
    summary = case.fails_with
    if fix.kind == "directory" and case.call.culprit:
        start = place(case.call.folder(case.call.culprit.folder))
        summary = f"From {start}, {case.job} fails with {case.quoted(case.failure.line)}."
    return Finding(summary, sessions, fix, key=fix.key, in_this_folder=fix.kind == "directory")
