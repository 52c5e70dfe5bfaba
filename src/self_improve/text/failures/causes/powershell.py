"""PowerShell was given a command of bash's, or may not run a program's script."""

from __future__ import annotations

from self_improve.text.failures.cause import Advice, Cause, Match
from self_improve.text.shell.launchers import base_name, is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts

_ALSO_OF_UNIX = ("ls", "rm", "cp", "mv", "cat", "mkdir", "ps", "sort", "curl", "wget")


def _sets_a_variable(match: Match) -> str | None:
    return "" if match.subject == "export" or is_assignment(match.subject) else None


def _starts_with_a_quoted_program(match: Match) -> str | None:
    first = match.command.lstrip()[:1]
    program = match.command.lstrip()[1:].partition(first)[0] if first in ("'", '"') else ""
    return "" if "/" in program or "\\" in program else None


def _has_an_option_of_unix(match: Match) -> str | None:
    step = match.by(*_ALSO_OF_UNIX)
    return "" if step and f"-{match.subject}" in step.arguments else None


def _program_behind(match: Match) -> str | None:
    """`npm` of `npm.ps1`, if the command names only the program. A script that it names is refused on purpose."""
    name = base_name(match.subject).removesuffix(".ps1")
    return name if any(step.launch[0] == name for step in match.ran) else None


def _may_not_run(facts: Facts) -> Advice:
    return Advice(f"On this machine PowerShell may not run the script behind {facts.named()}.", everywhere=True)


CAUSES = (
    Cause(
        "shell-and",
        "trap",
        ("token '&&' is not a valid",),
        sample=("cd web && npm test", "The token '&&' is not a valid statement separator in this version."),
        advice=Advice("This PowerShell has no `&&`.", "Join commands with `;`.", everywhere=True),
    ),
    Cause(
        "powershell-variable",
        "trap",
        ("the term {} is not recognized",),
        sample=("CI=1 npm test", "CI=1: The term 'CI=1' is not recognized as a name of a cmdlet"),
        subject=_sets_a_variable,
        advice=Advice(
            "PowerShell has no `export`, and takes no `NAME=value` before a command.",
            "Write `$env:NAME = 'value';` first.",
            everywhere=True,
        ),
    ),
    Cause(
        "powershell-heredoc",
        "trap",
        ("missing file specification after redirection",),
        sample=("cat <<EOF", "Missing file specification after redirection operator."),
        subject=lambda match: "" if "<<" in match.command else None,
        advice=Advice("PowerShell has no `<<` heredoc.", "Pipe a here-string, from `@'` to `'@`.", everywhere=True),
    ),
    Cause(
        "powershell-call",
        "trap",
        ("unexpected token * in expression or statement",),
        sample=('"C:\\Program Files\\Go\\go.exe" test', "Unexpected token 'test' in expression or statement."),
        subject=_starts_with_a_quoted_program,
        advice=Advice("To PowerShell a quoted path is a string.", "Put `&` before it to run it.", everywhere=True),
    ),
    Cause(
        "powershell-alias",
        "trap",
        ("parameter cannot be found that matches parameter name {}",),
        sample=("rm -rf dist", "Remove-Item: A parameter cannot be found that matches parameter name 'rf'."),
        subject=_has_an_option_of_unix,
        advice=Advice(
            "In PowerShell `ls`, `rm` and the like are cmdlets, which take no Unix options.",
            "Use the cmdlet's own parameters.",
            everywhere=True,
        ),
    ),
    Cause(
        "execution-policy",
        "absence",
        ("{} cannot be loaded",),
        sample=("npm test", "npm : File C:\\nodejs\\npm.ps1 cannot be loaded because running scripts is disabled"),
        subject=lambda match: _program_behind(match) if match.subject.endswith(".ps1") else None,
        advice=_may_not_run,
        lacks="program",
        fixes=("program",),
    ),
)
