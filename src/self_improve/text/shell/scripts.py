"""Which shell a script is for, and the steps that hand one to another shell: `bash -c`, `ssh`, `pwsh -Command`."""

from __future__ import annotations

from self_improve.text.shell import parser
from self_improve.text.shell.launchers import base_name
from self_improve.text.shell.state import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.step import Step
    from self_improve.text.shell.syntax import Script

_SHELLS = ("bash", "sh", "zsh", "dash")
_SSH_TAKES_VALUE = frozenset("-i -p -o -l -F -J -L -R -D -b -c -E -m -S -W".split())


class InnerScript:
    def __init__(self, text: Value, host: str = "", is_powershell: bool = False) -> None:
        self.text = text
        self.host = host
        """Empty if it runs on the same machine as the step."""
        self.is_powershell = is_powershell


def parse(text: str, is_powershell: bool) -> tuple[Script, bool]:
    """Also returns whether its shell would take all of it."""
    if not is_powershell:
        return parser.parse(text)
    from self_improve.text.shell import powershell

    return powershell.parse(text)


def run_by(step: Step) -> InnerScript | None:
    if step.program in _SHELLS:
        text = _of_a_shell(step, step.arguments)
        return InnerScript(text) if text else None
    if step.program == "ssh":
        return _of_ssh(step)
    if step.program.lower() in ("pwsh", "powershell"):
        for at, word in enumerate(step.arguments[:-1]):
            if word.lower() in ("-c", "-command"):
                return InnerScript(joined(step, step.arguments[at + 1 :]), is_powershell=True)
    return None


def joined(step: Step, words: list[str]) -> Value:
    """Some of a step's words as one text."""
    return Value(" ".join(words), not step.unknown and not step.patterns)


def _of_a_shell(step: Step, arguments: list[str]) -> Value | None:
    """The script after `-c`, or the one that it is fed."""
    has_c = False
    for before, word in zip(["", *arguments], arguments, strict=False):
        if word.startswith("-"):
            has_c |= "c" in word and not word.startswith("--")
            if word == "-n":  # It only checks the syntax.
                return None
        elif not (before.startswith("-") and before.endswith("o")):  # As in `-euo pipefail`.
            return joined(step, [word]) if has_c else None
    return step.input


def _of_ssh(step: Step) -> InnerScript | None:
    host, at, arguments = "", 0, step.arguments
    while at < len(arguments) and (arguments[at].startswith("-") or not host):
        if not arguments[at].startswith("-"):
            host = arguments[at].rpartition("@")[2]
        at += 2 if arguments[at] in _SSH_TAKES_VALUE else 1
    words = " ".join(arguments[at:]).split(maxsplit=2)
    is_fed = not words or (base_name(words[0]) in _SHELLS and words[1:] in ([], ["-s"]))
    text = step.input if is_fed else joined(step, arguments[at:])
    return InnerScript(text, host) if host and text else None
