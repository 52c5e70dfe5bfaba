"""A hook's command as one line, for the hosts that start it through a shell."""

from __future__ import annotations

import os
import re
import shlex

from self_improve.events.event import HOOKS
from self_improve.hosts import launch

NEVER_FAILS = "; exit 0"
"""Copilot denies the call when the hook before it fails, as it does once the package is gone."""
_CONSOLE_SCRIPT = re.compile(rf"""(?:^|[\s/\\"'])self-improve-hook(?:\.exe)?["']? (?:{"|".join(HOOKS)})\b""")


def is_ours(line: str) -> bool:
    return launch.MARK in line or bool(_CONSOLE_SCRIPT.search(line))


def _is_windows(program: str) -> bool:
    return bool(re.match(r"[A-Za-z]:\\|\\\\", program))


def any_shell(argv: list[str]) -> str:
    """On Windows a host may pick Git Bash, cmd or PowerShell. All three take forward slashes and double quotes, but to
    PowerShell a line that starts with a quote is a string, so the quote opens after the drive."""
    if not _is_windows(argv[0]):
        return shlex.join(argv)
    program = argv[0].replace("\\", "/")
    root = program[: 2 if program.startswith("//") else 3]
    first, *rest = (
        word if re.fullmatch(r"[\w./-]+", word) else f'"{word}"' for word in (program[len(root) :], *argv[1:])
    )
    return " ".join([root + first, *rest])


def powershell(argv: list[str]) -> str:
    quoted = (
        word if re.fullmatch(r"[\w-]+", word) else "'{}'".format(re.sub("['‘’]", r"\g<0>\g<0>", word)) for word in argv
    )
    return f"try {{ & {' '.join(quoted)} }} catch {{}}{NEVER_FAILS}"


def words(line: str) -> list[str]:
    return [os.path.expanduser(os.path.expandvars(word)) for word in shlex.split(line.removesuffix(NEVER_FAILS))]
