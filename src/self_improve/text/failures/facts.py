"""What is known of a failure and its fix, as data. English is made from this, and never read back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from self_improve.text.excerpt import code
from self_improve.text.shell.programs import PACKAGE_MANAGERS
from self_improve.text.shell.roles import Role

FixKind = Literal[
    # How it is run.
    "program", "script", "through", "bare", "variable",
    # Its arguments. `operands` is any change that holds for that one call only.
    "verb", "options", "word", "operands",
    # What came first: a step with a role, or some other.
    Role, "step",
    "directory",
    "nothing",
]  # fmt: skip


@dataclass(frozen=True)
class Change:
    """How the call that worked differs from the one that failed."""

    kind: FixKind
    gone: str = ""
    come: str = ""
    """Words of the command, or folders. With `through`, nothing goes: `gone` is the word that `come` stands before."""
    steps: tuple[str, ...] = ()
    """The commands that prepared the way."""

    @property
    def is_between_managers(self) -> bool:
        return {self.gone, self.come} <= PACKAGE_MANAGERS


@dataclass(frozen=True)
class Facts:
    cause: str
    subjects: list[str]
    jobs: list[str]
    """As they are typed: `npm run lint`. These two lists have one item, until failures are joined into a lesson."""
    program: str = ""
    host: str = ""
    folder: str = "."
    """Where the step ran, as seen from the top of the checkout."""
    line: str = ""
    """The line of output that tells the cause."""
    is_typed: bool = True
    """The subjects stand in the commands. Otherwise they are words of the output."""
    is_indirect: bool = False
    """A script, a runner or a hook wanted the missing program, not the command itself."""
    is_of_the_project: bool = False
    """What the program accepts depends on this project: it is one of its own, or runs with its plugins."""
    change: Change | None = None
    places: list[str] = field(default_factory=list)
    """The other folders from which its job has worked."""
    fix_folder: str = "."
    """Where a changed command worked, as seen from the top of the checkout."""

    @staticmethod
    def stored(fields: dict[str, Any]) -> Facts:
        change: Any = fields["change"] and Change(**fields["change"] | {"steps": tuple(fields["change"]["steps"])})
        return Facts(**fields | {"change": change})

    def to_store(self) -> dict[str, Any]:
        return vars(self) | {"change": self.change and vars(self.change) | {"steps": list(self.change.steps)}}

    @property
    def subject(self) -> str:
        return self.subjects[0]

    @property
    def where(self) -> str:
        return f"on {code(self.host)}" if self.host else "here"

    @property
    def place(self) -> str:
        return place(self.folder)

    def named(self, joint: str = "or") -> str:
        return listed(self.subjects, joint)

    def job(self) -> str:
        return listed(self.jobs, "and")


def place(folder: str) -> str:
    return "the project's root" if folder == "." else code(folder + "/")


def listed(words: list[str], joint: str) -> str:
    *first, last = map(code, words)
    return f"{', '.join(first)} {joint} {last}" if first else last
