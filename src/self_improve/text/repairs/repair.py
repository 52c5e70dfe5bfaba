"""A repair as data, and the call that it makes."""

from __future__ import annotations

from self_improve.events.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Edit = tuple[int, int, str]
    """Where a part of a command begins and ends, and what takes its place."""


class Repair:
    """One mistake and its correction. One that is built in has only its `kind`."""

    def __init__(
        self,
        kind: str,
        job: Sequence[str] = (),
        wrong: str = "",
        right: Sequence[str] | None = None,
        folder: str = "",
        is_sure: bool = False,
    ) -> None:
        self.kind = kind
        self.job = list(job)
        """The words by which a step with this mistake is known."""
        self.wrong = wrong
        self.right = None if right is None else list(right)
        """The words that take the place of `wrong`, which may be none. None if no fix was seen."""
        self.folder = folder
        """Where the step runs, as seen from the top of the checkout. Empty if that makes no difference."""
        self.is_sure = is_sure
        """One fix proves it. Any other needs a second session, or the judge."""
        self.failed_at = 0.0
        """When the mistake last failed. What has changed since then may have made it right."""
        self.proved_at = 0.0
        """When the fix was last seen to work."""

    @property
    def name(self) -> str:
        """The name is that of the mistake, so it stays when another fix is found."""
        if not self.wrong:
            return self.kind
        return f"{self.kind}-{digest(repr([self.job, self.wrong, self.folder]))[:6]}"

    @property
    def signs(self) -> str:
        """One or two words, without which no call has this mistake. Empty for a repair that is built in."""
        others = {"word": self.job[:1], "prefix": self.job[1:2], "module": self.job[-1:], "variable": self.job[-2:-1]}
        words = (word.rpartition("/")[2] for word in (*others.get(self.kind, ()), self.wrong))
        return " ".join(dict.fromkeys(filter(None, words)))

    def with_fix(self, right: Sequence[str], is_sure: bool) -> Repair:
        return Repair(self.kind, self.job, self.wrong, right, self.folder, is_sure)

    def to_store(self) -> dict[str, Any]:
        return dict(vars(self))

    @staticmethod
    def stored(fields: dict[str, Any]) -> Repair:
        repair = Repair(fields["kind"])
        vars(repair).update(fields)
        return repair


class Mend:
    """What one repair does to one call."""

    def __init__(self, edits: list[Edit], why: str, relies_on: Sequence[str] = (), subject: str = "") -> None:
        self.edits = edits
        self.why = why
        """A sentence for the agent."""
        self.relies_on = list(relies_on)
        """The programs, words and paths that it brings in. If the call fails for lack of one, the repair has failed."""
        self.subject = subject
        """The program or the folder that a built-in repair is about. A failure ends the repair for that one alone."""
        self.repair = ""
        """The repair's name, which `mend` fills in."""

    @property
    def name(self) -> str:
        return name_for(self.repair, self.subject)


def has_signs(text: str, signs: str) -> bool:
    return all(word in text for word in signs.split())


def name_for(repair: str, subject: str) -> str:
    """The name of a built-in repair for one program or folder."""
    return f"{repair}-{digest(subject)[:6]}" if subject else repair
