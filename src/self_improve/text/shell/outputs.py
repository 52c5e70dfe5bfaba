"""What a step prints, where its words show that. It fills in `$(…)`, and tells what goes down a pipe or into a file."""

from __future__ import annotations

from self_improve.text.shell import checkouts
from self_improve.text.shell.paths import is_unknown
from self_improve.text.shell.state import State, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.step import Step
    from self_improve.text.shell.surroundings import Surroundings

_NAME_THE_BRANCH = (
    "branch --show-current",
    "rev-parse --abbrev-ref HEAD",
    "symbolic-ref --short HEAD",
    "symbolic-ref --short -q HEAD",
    "symbolic-ref -q --short HEAD",
)


def of(step: Step, state: State, around: Surroundings) -> Value | None:
    program, arguments = step.program.lower(), step.arguments
    is_known = not step.unknown and not step.patterns
    if program == "tee" or (program == "cat" and arguments in ([], ["-"])):
        return step.input
    if program in ("echo", "write-output"):
        return _of_echo(arguments, is_known)
    if program == "printf" and arguments:
        return _of_printf(arguments, is_known)
    line = _line(step, state, around) if is_known else ""
    return Value(f"{line}\n") if line else None


def _of_echo(arguments: list[str], is_known: bool) -> Value:
    """Whether a backslash is an escape depends on the shell."""
    has_an_option = bool(arguments) and arguments[0].startswith("-") and not arguments[0].strip("-neE")
    text = " ".join(arguments[has_an_option:])
    return Value(text.replace("\\n", "\n") + "\n", is_known and not has_an_option and "\\" not in text)


def _of_printf(arguments: list[str], is_known: bool) -> Value:
    form, *values = arguments
    pieces = form.replace("\\n", "\n").split("%s")
    is_plain = not form.startswith("-") and not any("%" in piece or "\\" in piece for piece in pieces)
    if is_plain and len(pieces) == len(values) + 1:
        return Value("".join(piece + value for piece, value in zip(pieces, [*values, ""], strict=True)), is_known)
    return Value("\n".join(arguments).replace("\\n", "\n"), False)


def _line(step: Step, state: State, around: Surroundings) -> str:
    """The one line of a program that names a place or a branch. Empty if it is unknown."""
    if step.program == "git":
        question = " ".join([step.verb, *step.after_the_verb])
        if question in _NAME_THE_BRANCH:
            return checkouts.branch_of(step)
        return checkouts.checkout_of(step.works_in, state, around) if question == "rev-parse --show-toplevel" else ""
    if step.words == ["pwd"]:
        return step.folder if around.home and not is_unknown(step.folder) else ""
    if step.program in ("basename", "dirname") and len(step.arguments) == 1:
        parent, _, name = step.arguments[0].rpartition("/")
        is_plain = name and parent.strip("/") and not parent.endswith("/") and not parent.startswith("-")
        return (name if step.program == "basename" else parent) if is_plain else ""
    return ""
