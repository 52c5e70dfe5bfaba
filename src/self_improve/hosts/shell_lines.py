"""A hook's command as one line, for the hosts that start it through a shell."""

from __future__ import annotations

import os
import re
import shlex

from self_improve.events.event import HOOKS
from self_improve.hosts import launch

NEVER_FAILS = "; exit 0"
"""Copilot denies the call when the hook before it fails, as it does once the package is gone."""
_BEFORE_A_QUOTE = "set _=; & "
"""PowerShell needs `&` to call a quoted program. To cmd `&` joins two commands, so a silent one stands before it."""
_CONSOLE_SCRIPT = re.compile(rf"""(?:^|[\s/\\"'])self-improve-hook(?:\.exe)?["']? (?:{"|".join(HOOKS)})\b""")


def is_ours(line: str) -> bool:
    return launch.MARK in line or bool(_CONSOLE_SCRIPT.search(line))


def _is_windows(program: str) -> bool:
    return bool(re.match(r"[A-Za-z]:\\|\\\\", program))


def bash_or_powershell(argv: list[str]) -> str:
    """On Windows a host may pick Git Bash or PowerShell. Both take forward slashes and double quotes, but to
    PowerShell a line that starts with a quote is a string, so the quote opens after the drive."""
    if not _is_windows(argv[0]):
        return shlex.join(argv)
    program = argv[0].replace("\\", "/")
    root = program[: 2 if program.startswith("//") else 3]
    return root + " ".join(map(_in_double_quotes, [program[len(root) :], *argv[1:]]))


def cmd_or_powershell(argv: list[str]) -> str:
    """Under cmd, a virtualenv's `python.exe` ends its own name at the first space unless a quote comes first."""
    line = bash_or_powershell(argv)
    if not _is_windows(argv[0]) or '"' not in line.partition(" ")[0]:
        return line
    return _BEFORE_A_QUOTE + " ".join(map(_in_double_quotes, [argv[0].replace("\\", "/"), *argv[1:]]))


def _in_double_quotes(word: str) -> str:
    return word if re.fullmatch(r"[\w./-]+", word) else f'"{word}"'


def powershell(argv: list[str]) -> str:
    quoted = (
        word if re.fullmatch(r"[\w-]+", word) else "'{}'".format(re.sub("['‘’]", r"\g<0>\g<0>", word)) for word in argv
    )
    return f"try {{ & {' '.join(quoted)} }} catch {{}}{NEVER_FAILS}"


def command_of(line: str) -> str:
    """A line without what we put around its command for the shell's sake."""
    return line.removeprefix(_BEFORE_A_QUOTE).removesuffix(NEVER_FAILS)


def words(line: str) -> list[str]:
    return [os.path.expanduser(os.path.expandvars(word)) for word in shlex.split(command_of(line))]
