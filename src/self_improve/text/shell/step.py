"""One program that a command starts, with all that the reading of the command knows about it."""

from __future__ import annotations

from self_improve.text.shell import launchers, programs
from self_improve.text.shell.paths import SCRATCH_PLACES, resolved
from self_improve.text.shell.surroundings import Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.state import State, Value

_GIT_READS = ("status", "branch", "rev-parse", "remote", "ls-files")


class Step:
    """`checkouts.branch_of` tells its branch, and `files` what it reads, writes and removes.

    A redirect with no program is a step too, which has no words.
    """

    folder = ""
    """Where its shell is. In this and in any other path, a `$` marks a part that is unknown."""
    host = ""
    """Empty for this machine."""
    unknown: frozenset[int] = frozenset()
    """The places of the words that may turn out otherwise. One past the last: the program gets more."""
    patterns: frozenset[int] = frozenset()
    """The places of the words that the shell replaces with the files that they match."""
    offsets: tuple[int | None, ...] = ()
    """Where each word begins in the command's text. None for one that has no place of its own there."""
    is_tested = False
    """The command goes another way if it fails, as after `if` or before `||`."""
    hides_errors = False
    is_in_a_word = False
    """It is part of a script that stands in a word, as in `bash -c '…'`."""
    piped = False
    """It reads from a pipe."""
    source: Step | None = None
    """The step before it in that pipe, if that is a single one."""
    input: Value | None = None
    """What it is given by a heredoc or a pipe, if the command shows that."""
    output: Value | None = None
    """What it prints, if the command shows that and does something with it."""
    targets: tuple[str, ...] = ()
    """The files that its output is redirected into, as they are named."""
    sources: tuple[str, ...] = ()
    """The same of its input."""
    is_nested = False
    """It runs inside an argument of another step, as in `$(…)`."""
    is_wrapped = False
    """It is part of a script that runs under some launcher, as in `uv run bash -c …`."""
    is_powershell = False
    around = Surroundings()
    state: State | None = None
    """What is known when it starts."""

    def __init__(self, words: list[str], typed: list[str] | None = None) -> None:
        start = launchers.program_index(words)
        self.words = words
        """As the program gets them. An unknown part of one stands as it was typed."""
        self.typed = typed or words
        """The words with their quotes and variables."""
        self.prefix = words[:start]
        """What launches it: variables, `sudo`, `uv run`."""
        self.path = words[start] if start < len(words) else ""
        self.program = launchers.program_name(self.path)
        self.arguments = words[start + 1 :]
        self.verb = programs.verb(self.program, self.arguments)

    def after(self, count: int) -> Step:
        """What is left without the first words, which may be a wrapper."""
        rest = Step(self.words[count:], self.typed[count:])
        rest.folder, rest.host, rest.piped = self.folder, self.host, self.piped
        return rest

    @property
    def job(self) -> str:
        return f"{self.program} {self.verb}".strip()

    @property
    def typed_job(self) -> str:
        """`npm run lint`, where the job is `npm lint`."""
        has_run = self.verb.partition(" ")[0] not in ("", "run") and self.arguments[:1] == ["run"]
        return f"{self.program} run {self.verb}" if has_run else self.job

    @property
    def launch(self) -> list[str]:
        return [*self.prefix, self.path]

    @property
    def options(self) -> list[str]:
        return [word for word in self.arguments if word.startswith("-") and word.strip("-")]

    @property
    def operands(self) -> list[str]:
        verbs = {*self.verb.split(), "run"} if self.verb else set()
        return [word for word in self.arguments if word and not word.startswith("-") and word not in verbs]

    @property
    def after_the_verb(self) -> list[str]:
        last = self.verb.rpartition(" ")[2]
        return self.arguments[self.arguments.index(last) + 1 :] if last and last in self.arguments else self.arguments

    @property
    def text(self) -> str:
        return " ".join(self.typed)

    @property
    def outline(self) -> str:
        """The text without its long arguments, which are messages and scripts."""
        return " ".join(word if len(word) <= 70 and "\n" not in word else "…" for word in self.typed)

    def has(self, word: str) -> bool:
        """As an argument, an option with a value, an item of a list, or a letter among short options."""
        if len(word) == 2 and word[0] == "-":
            return any(
                argument[:1] == "-" and argument[1:2].isalnum() and word[1] in argument for argument in self.arguments
            )
        return any(word in (argument, argument.partition("=")[0], *argument.split(",")) for argument in self.words)

    @property
    def works_in(self) -> str:
        """Its folder, or the one that an option such as `git -C` or `env -C` names."""
        folder, of_launchers = self.folder, launchers.folders_entered(self.prefix)
        for name in (*of_launchers, *programs.folders_entered(self.program, self.arguments, self.verb)):
            folder = resolved(folder, name)
        return folder

    @property
    def keeps_its_output(self) -> bool:
        """Its output is redirected into a file that is no scratch file."""
        return not all(target.startswith(SCRATCH_PLACES) for target in self.targets)

    @property
    def would_show_a_failure(self) -> bool:
        """It runs on this machine as it stands, and the command neither tests its status nor hides its errors."""
        return not (self.host or self.is_wrapped or self.is_tested or self.hides_errors)

    @property
    def displays(self) -> bool:
        """Its output is somebody else's text."""
        shown = self.verb in ("log", "logs", "show", "diff", "grep", "blame", "api", "compose logs")
        shown |= self.is_powershell and self.program.lower() in programs.DISPLAYS_OF_POWERSHELL
        return shown or self.program in programs.DISPLAYS or self.verb.endswith((" view", " diff", " list"))

    @property
    def changes_folder(self) -> bool:
        return self.program.lower() in ("cd", "pushd", "set-location", "push-location")

    @property
    def is_probe(self) -> bool:
        """It asks whether a program is there or how it is used, and does no job."""
        asks = not {"--version", "--help", "-version", "help", "version"}.isdisjoint(self.arguments[:3])
        is_lookup = self.program in ("which", "type", "command", "where", "whereis")
        return asks or is_lookup or self.arguments in (["-h"], ["-V"], ["-v"])

    @property
    def only_looks(self) -> bool:
        reads = self.program == "git" and self.verb in _GIT_READS
        return not self.keeps_its_output and (self.displays or reads or self.program in programs.IDLE or self.is_probe)

    @property
    def edits_in_place(self) -> bool:
        """`sed -i`, `perl -pi`."""
        if self.program not in ("sed", "gsed", "perl"):
            return False
        if any(word.startswith("--in-place") for word in self.arguments):
            return True
        flags = (word[1:].partition("i")[0] for word in self.arguments if word[:1] == "-" and "i" in word)
        return any(not before.strip("abcdefghijklmnopqrstuvwxyzE0") for before in flags)
