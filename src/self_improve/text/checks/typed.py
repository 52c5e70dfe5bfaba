"""Holds a `never type` clause against a command's steps, word for word. Lean enough for any hook.

Where `never run` is about a program however it is started, `never type` is about one way to start it: `pytest` may be
missing where `uv run pytest` works.
"""

from __future__ import annotations

from self_improve.text.shell.launchers import PASS_THROUGH, is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from self_improve.text.checks.vocabulary import Clause
    from self_improve.text.shell.reading import Reading
    from self_improve.text.shell.step import Step

CHANGES_PATH = (
    "source",
    ".",
    "export",
    "eval",
    "nvm",
    "conda",
    "pyenv",
    "alias",
    "activate",
    "Activate.ps1",
    "activate.ps1",
)
_NAME_ANOTHER_FOLDER = frozenset(
    "-C -f -F -w --prefix --cwd --dir --directory --project --manifest-path --filter --workspace".split()
)


def certain_steps(command: str, read: Reading, is_cut: bool = False) -> list[Step]:
    """None at all if a command could give a name another meaning, or is not whole though no record has cut it."""
    is_plain = not read.defines_functions and "PATH=" not in command
    return read.outer_steps if is_plain and (read.is_whole or is_cut) else []


def is_broken(clause: Clause, steps: Sequence[Step], folder: str) -> bool:
    """Whether a command that starts in `folder` has a step that the clause forbids.

    A step that changes the PATH, or a directory that matters, ends the search: what follows it may well work.
    """
    if clause.folder not in (None, folder):
        return False
    for step in steps:
        if fits(clause, step):
            return True
        if step.program in CHANGES_PATH or (step.changes_folder and clause.folder is not None):
            break
    return False


def fits(clause: Clause, step: Step) -> bool:
    if not starts_with(step, clause.start) or step.host != clause.host or step.is_wrapped:
        return False
    if clause.word is not None and not step.has(clause.word):
        return False
    return _has_the_subcommand(clause, step) and _has_the_place(clause, step)


def starts_with(step: Step, start: Sequence[str]) -> bool:
    """Whether these are a step's first words, after any that only pass it on, such as `timeout 30` or `CI=1`."""
    words = [*step.prefix, step.path, *step.arguments]
    while words and words[0] != start[0] and _passes_through(words[0]):
        del words[0]
    return words[: len(start)] == list(start)


def _passes_through(word: str) -> bool:
    if is_assignment(word):
        return not word.startswith("PATH=")
    return word in PASS_THROUGH or word == "proxy" or word.rstrip("sm").isdigit()


def _has_the_subcommand(clause: Clause, step: Step) -> bool:
    if clause.subcommand is None:
        return True
    return clause.subcommand == step.verb and {"--version", "--help"}.isdisjoint(step.arguments)


def _has_the_place(clause: Clause, step: Step) -> bool:
    options = [word.partition("=")[0] for word in step.arguments]
    if clause.folder is not None and not _NAME_ANOTHER_FOLDER.isdisjoint(options):
        return False
    return clause.under is None or any(word.startswith(f"{clause.under}/") for word in step.arguments)
