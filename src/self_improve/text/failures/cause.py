"""What a file in `causes/` is made of. Hooks import those files for their wordings, so they import little."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from self_improve.text.failures.facts import Facts, FixKind
    from self_improve.text.shell.step import Step

    Nature = Literal[
        "boundary",  # A hook, a rule or a remote said no.
        "trap",  # It is the same everywhere, and so is the way out.
        "absence",  # A thing with a name is not there. To know that is enough.
        "guess",  # A path that is not there, or something else that may well not happen again.
        "circumstance",  # It lies in how or where the call ran, and only a fix tells what to do.
        "slip",  # A tool was given the wrong arguments.
        "unknown",  # We know no wording for it.
        "work",  # The job itself.
        "noise",
    ]
    Thing = Literal["", "program", "module", "option", "script", "tool", "name", "path", "project"]

HOW_IT_IS_RUN: tuple[FixKind, ...] = ("program", "script", "through", "bare", "variable")
PREPARED: tuple[FixKind, ...] = ("install", "build", "setup")
ARGUMENTS: tuple[FixKind, ...] = ("verb", "options")


PYTHON_RUNNERS = ("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run")
BY_A_PYTHON_RUNNER = tuple(f"through:{runner}" for runner in PYTHON_RUNNERS)


class Advice:
    """A lesson in English."""

    def __init__(
        self,
        fact: str,
        action: str = "",
        key: str = "",
        everywhere: bool = False,
        *,
        quote: str = "",
        avoided_by: tuple[str, ...] = (),
    ) -> None:
        self.fact = fact
        """What is so, in words of ours or of the command."""
        self.action = action
        """What to do. A cause leaves it empty to have it made from the fix."""
        self.key = key
        """Set if it also avoids failures with other signatures. Failures with one key are one entry."""
        self.everywhere = everywhere
        """True of this machine, not only of this project."""
        self.quote = quote
        """Output that belongs to the fact. It never goes into a rule."""
        self.avoided_by = avoided_by
        """Keys of other advice. Where a project has that, this failure is evidence for it and needs no entry."""


class Match:
    """A line of output that has one of a cause's wordings."""

    def __init__(self, subject: str, line: str, command: str, ran: list[Step]) -> None:
        self.subject, self.line, self.command, self.ran = subject, line, command, ran

    def by(self, *jobs: str) -> Step | None:
        """The step that runs one of these programs or jobs."""
        return next((step for step in self.ran if step.program in jobs or step.job in jobs), None)


class Cause:
    """One way to fail. It says what the failure is and how to word it; `learn.decide` says whether it is kept.

    A wording is lower-case text to be found in one line. `*` skips anything, `^` is the start of the line, and `{}` is
    the subject: the one word that tells this failure from the others of its cause.
    """

    def __init__(
        self,
        name: str,
        nature: Nature,
        wordings: tuple[str, ...] = (),
        *,
        sample: tuple[str, str] = ("", ""),
        subject: Callable[[Match], str | None] | None = None,
        advice: Callable[[Facts], Advice | None] | Advice | None = None,
        lacks: Thing = "",
        fixes: tuple[FixKind, ...] = (),
    ) -> None:
        self.name = name
        """Signatures and the Pattern-Key of entries start with it. Causes with one name have one advice."""
        self.nature = nature
        self.wordings = wordings
        self.sample = sample
        """A command and its output, which a test holds against the table."""
        self.subject = subject
        """A better subject than the wording's, or None if the command shows that this is not the cause."""
        self.advice = advice
        self.lacks = lacks
        """What the subject is, if it is something that was not found."""
        self.fixes = fixes
        """The changes that can end it. Any other was chance."""
