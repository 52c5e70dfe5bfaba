"""What a file in `kinds/` is made of."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from self_improve.text.failures.signature import Signature
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Mend, Repair
    from self_improve.text.shell.step import Step


class Failed:
    """A call that failed, and what the same agent did soon after. Paths are as seen from the top of the checkout."""

    def __init__(self, failure: Signature, step: Step | None, folder: str, missing_path: str) -> None:
        self.failure = failure
        self.step = step
        self.folder = folder
        """Where the step worked."""
        self.missing_path = missing_path
        self.worked: list[Step] = []
        """The later steps that worked in that folder, with nothing edited or prepared in between."""
        self.read: list[str] = []
        """The paths that were then read or searched."""


class Sample:
    """A call and what it becomes, which a test holds against the learner and a real disk.

    A call that begins with `read ` is a tool's. `TOP` stands for the checkout.
    """

    def __init__(
        self,
        was: str,
        becomes: str,
        *,
        after: tuple[str, str, str] | None = None,
        files: str = "",
        programs: str = "",
        cwd: str = ".",
        tool: str = "Bash",
    ) -> None:
        self.was = was
        self.becomes = becomes
        self.after = after
        """The call that failed earlier, its output, and the call that then worked."""
        self.files = files.split()
        self.programs = programs.split()
        self.cwd = cwd
        self.tool = tool
        """The tool that runs its commands: `Bash` or `PowerShell`."""


class Kind:
    """One kind of mechanical mistake. With `learn` its repairs come from fixes, and without it is built in."""

    def __init__(
        self,
        mend: Callable[[NextCall, Repair], Iterable[Mend]],
        describe: Callable[[Repair], str],
        samples: tuple[Sample, ...],
        *,
        learn: Callable[[Failed], Repair | None] | None = None,
        prevents: Callable[[str, NextCall], str | None] | None = None,
        signs: Callable[[NextCall], list[str]] | None = None,
        is_whole: bool = True,
        is_of_the_project: bool = True,
    ) -> None:
        self.mend = mend
        self.describe = describe
        """What a repair does, in a few words for the user."""
        self.samples = samples
        self.learn = learn
        """The mistake in a failure, with its fix if one is proved. None if it is not of this kind."""
        self.prevents = prevents
        """Of a built-in kind: the `Mend.subject` under which it prevents the failures with a signature, or None."""
        self.signs = signs
        """Of a built-in kind that no gate looks for by itself: the `Repair.signs` of the calls that it may mend."""
        self.is_whole = is_whole
        """A repair leaves nothing of its lesson to be told."""
        self.is_of_the_project = is_of_the_project
        """A repair holds only in its own project, even if its lesson is about the machine."""
