"""The tree of a shell command, as `parser` and `powershell` build it."""

from __future__ import annotations

TYPE_CHECKING = False


class Text:
    """A part of a word that stands for itself."""

    def __init__(self, value: str, is_quoted: bool) -> None:
        self.value = value
        self.is_quoted = is_quoted


class Expansion:
    """A part of a word that the shell replaces. With neither `name` nor `script`, its value is not followed."""

    name = ""
    """Of a variable."""
    default: Word | None = None
    """What `${name:-word}` gives for an empty variable."""
    script: Script | None = None
    """Of `$(…)`, which gives what the script prints."""
    inner: tuple[Part, ...] = ()
    """Further parts that the shell may expand on the way, for the commands in them."""
    may_assign = False
    """As arithmetic and `${name:=word}` can."""

    def __init__(self, typed: str, is_quoted: bool) -> None:
        self.typed = typed
        self.is_quoted = is_quoted


class Word:
    def __init__(self, parts: list[Part], typed: str, at: int | None = None) -> None:
        self.parts = parts
        self.typed = typed
        self.at = at
        """Where it begins in its script. None for one in backticks or in a heredoc, which are read from a copy."""


class Redirect:
    def __init__(self, operator: str, target: Word) -> None:
        self.operator = operator
        """With its file descriptor, as in `2>>`."""
        self.target = target
        """The file, or the text of a heredoc."""


class Simple:
    def __init__(self, assignments: list[Word], words: list[Word], redirects: list[Redirect]) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects


class Group:
    def __init__(self, body: Script, is_a_subshell: bool) -> None:
        self.body = body
        self.is_a_subshell = is_a_subshell


class If:
    def __init__(self, branches: list[tuple[Script, Script]], otherwise: Script) -> None:
        self.branches = branches
        """Each condition with its body."""
        self.otherwise = otherwise


class Choice:
    """Words that are only expanded, and then any or none of some scripts: `case`, or a test such as `[[ … ]]`."""

    def __init__(self, words: list[Word], scripts: list[Script]) -> None:
        self.words = words
        self.scripts = scripts


class For:
    def __init__(self, name: str, items: list[Word], body: Script) -> None:
        self.name = name
        self.items = items
        self.body = body


class While:
    def __init__(self, condition: Script, body: Script, is_until: bool = False) -> None:
        self.condition = condition
        self.body = body
        self.is_until = is_until


class Function:
    def __init__(self, name: str, body: Command) -> None:
        self.name = name
        self.body = body


class Redirected:
    """A compound command with redirects of its own."""

    def __init__(self, command: Command, redirects: list[Redirect]) -> None:
        self.command = command
        self.redirects = redirects


class Pipeline:
    def __init__(self, commands: list[Command], is_negated: bool = False) -> None:
        self.commands = commands
        self.is_negated = is_negated


class Chain:
    """Pipelines, each with the `&&` or `||` before it. The first has an empty one."""

    def __init__(self, links: list[tuple[str, Pipeline]]) -> None:
        self.links = links
        self.is_in_the_background = False


def script_of(command: Command) -> Script:
    return [Chain([("", Pipeline([command]))])]


if TYPE_CHECKING:
    Part = Text | Expansion
    Command = Simple | Group | If | Choice | For | While | Function | Redirected
    Script = list[Chain]
