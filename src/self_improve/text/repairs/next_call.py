"""A call that is about to run."""

from __future__ import annotations

from self_improve.text.checks.typed import CHANGES_PATH
from self_improve.text.repairs import words
from self_improve.text.shell import files, reading
from self_improve.text.shell.paths import folder_in, is_unknown, plain_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.repairs.machine import Machine
    from self_improve.text.shell.step import Step

_CHANGE_WHAT_IS_THERE = frozenset(
    "install i add sync link upgrade update pkg config checkout switch pull merge rebase stash apply".split()
)


class NextCall:
    """A command, or a tool that reads or searches a path."""

    def __init__(self, text: str, cwd: str, top: str, machine: Machine, tool: str = "shell") -> None:
        self.text = text
        """The command, or the path."""
        self.cwd = plain_path(cwd)
        self.top = plain_path(top)
        self.machine = machine
        self.tool = tool
        """`shell`, `powershell` or `read`."""
        self.home_folder = self.top
        """Where the session began. A shell that is there has not been left anywhere."""
        self.reading = reading.read("" if tool == "read" else text, self.cwd, machine, tool == "powershell")

    def but(self, text: str) -> NextCall:
        call = NextCall(text, self.cwd, self.top, self.machine, self.tool)
        call.home_folder = self.home_folder
        return call

    def typed(self, path: str) -> str:
        """A path as one word of this call's shell."""
        return words.quoted(self.machine.with_drive(path), self.tool == "powershell")

    @property
    def steps(self) -> list[Step]:
        """The steps that run on this machine as the disk shows it, and whose failure would be no answer.

        After a step that may bring a program, write a file or change the PATH, none does.
        """
        found = []
        for step in self.reading.steps if not self.reading.defines_functions else ():
            if changes_the_path(step):
                break
            if step.program and step.would_show_a_failure:
                found.append(step)
            if not _CHANGE_WHAT_IS_THERE.isdisjoint(step.arguments[:2]) and step.job != "git add":
                break
            if any(path.startswith(f"{self.top}/") for path in files.written_by(step)):
                break
        return [step for step in found if not is_a_probe(step)]

    def folder_of(self, step: Step) -> str:
        """Where a step works, as seen from the top of the checkout."""
        return folder_in(self.top, step.works_in)

    def folders_above(self, folder: str) -> list[str]:
        """The folders that hold one, up to the top of the checkout, the nearest first."""
        found = []
        while folder.startswith(f"{self.top}/") and not is_unknown(folder):
            folder = folder.rpartition("/")[0]
            found.append(folder)
        return found

    @property
    def is_in_a_subfolder(self) -> bool:
        """An earlier call has left the shell there."""
        return self.cwd != self.home_folder and bool(self.folders_above(self.cwd))


def is_a_probe(step: Step) -> bool:
    """To a test runner, `-v` asks for more output, and not for its version."""
    return step.is_probe and not (step.arguments == ["-v"] and step.program in ("pytest", "unittest", "tox"))


def changes_the_path(step: Step) -> bool:
    """Whether a step runs with another PATH than the shell began with, or may give the later ones another."""
    is_set = step.state is not None and not {"PATH", "path", "ENV__PATH"}.isdisjoint(step.state.variables)
    return is_set or step.program in CHANGES_PATH or any(word.startswith("PATH=") for word in step.prefix)
