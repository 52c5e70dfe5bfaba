"""Whether words in a checkout were typed here or came through git. Anybody can set an author, but not our reflog."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.store.disk import files, git
from self_improve.store.entries import markdown
from self_improve.store.entries.entry import Entry

_COMMITS = 200


def words_of(entry: Entry) -> str:
    """A digest of what it tells an agent, and in whose name."""
    return digest(f"{entry.summary}\n{entry.fix}\n{entry.source}")


@dataclass
class History:
    """Of one file, on every branch. Git is asked only when somebody wants to know."""

    file: Path

    @cached_property
    def _commits(self) -> list[str]:
        """The oldest first."""
        options = ("--all", "--reflog", "--full-history", "--date-order", f"-n{_COMMITS}")
        return self._lines("rev-list", *options, "--", self.file.name)[::-1]

    @cached_property
    def _made_here(self) -> set[str]:
        """Neither fetched, nor copied by a rebase or a cherry-pick."""
        steps = (line.partition(" ") for line in self._lines("log", "--walk-reflogs", "--all", "--format=%H %gs"))
        return {commit for commit, _, how in steps if how.startswith("commit")}

    def _lines(self, *arguments: str) -> list[str]:
        return (git.ask(self.file.parent, *arguments) or b"").decode(errors="replace").splitlines()

    @cached_property
    def _firsts(self) -> dict[tuple[str, str], str]:
        """The commit that brought each id and wording, and under "" that which brought the id."""
        found: dict[tuple[str, str], str] = {}
        for commit in self._commits:
            text = files.decoded(git.ask(self.file.parent, "cat-file", "blob", f"{commit}:./{self.file.name}") or b"")
            for entry in markdown.parse(text, self.file).entries:
                found.setdefault((entry.id, ""), commit)
                found.setdefault((entry.id, words_of(entry)), commit)
        return found

    def is_from_here(self, entry: Entry) -> bool:
        first = self._firsts.get((entry.id, words_of(entry)))
        return not first or (first in self._made_here and not self._may_be_older(first))

    def is_unchanged(self, entry: Entry) -> bool:
        """Since its id was first committed."""
        first = self._firsts.get((entry.id, words_of(entry)), "")
        return first == self._firsts.get((entry.id, "")) and not self._may_be_older(first)

    def _may_be_older(self, commit: str) -> bool:
        return len(self._commits) == _COMMITS and commit == self._commits[0]
