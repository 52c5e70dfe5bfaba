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
    def _commits(self) -> dict[str, int]:
        """With their times, the oldest first."""
        options = ("--timestamp", "--full-history", "--date-order", f"-n{_COMMITS}", "--ignore-missing")
        found = self._lines("rev-list", *options, "--all", "--reflog", "FETCH_HEAD", "MERGE_HEAD", "--", self.file.name)
        return {commit: int(time) for time, commit in map(str.split, reversed(found))}

    @cached_property
    def _made_here(self) -> set[str]:
        """Neither fetched, nor copied by a rebase or a cherry-pick."""
        steps = (line.partition(" ") for line in self._lines("log", "--walk-reflogs", "--all", "--format=%H %gs"))
        return {commit for commit, _, how in steps if how.startswith("commit")}

    def _lines(self, *arguments: str) -> list[str]:
        return (git.ask(self.file.parent, *arguments) or b"").decode(errors="replace").splitlines()

    @cached_property
    def _holders(self) -> dict[tuple[str, str], list[str]]:
        """The commits that have each id and wording, and under "" those that have the id."""
        found: dict[tuple[str, str], list[str]] = {}
        for commit in self._commits:
            text = files.decoded(git.ask(self.file.parent, "cat-file", "blob", f"{commit}:./{self.file.name}") or b"")
            for entry in markdown.parse(text, self.file).entries:
                for words in ("", words_of(entry)):
                    found.setdefault((entry.id, words), []).append(commit)
        return found

    def is_from_here(self, entry: Entry) -> bool:
        first, *later = self._holders.get((entry.id, words_of(entry)), [""])
        if not first or first not in self._made_here or self._may_be_older(first):
            return not first
        # A squash of a teammate's commit is made here, and can have the same time.
        rivals = (
            commit
            for commit in later
            if commit not in self._made_here and self._commits[commit] <= self._commits[first]
        )
        return all(
            git.ask(self.file.parent, "merge-base", "--is-ancestor", rival, "HEAD") is not None for rival in rivals
        )

    def is_unchanged(self, entry: Entry) -> bool:
        """Since its id was first committed."""
        first, of_the_id = (self._holders.get((entry.id, words), [""])[0] for words in (words_of(entry), ""))
        return first == of_the_id and not self._may_be_older(first)

    def _may_be_older(self, commit: str) -> bool:
        return len(self._commits) == _COMMITS and commit == next(iter(self._commits))
