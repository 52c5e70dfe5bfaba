"""Cuts the log of a CI run, or a list of its checks, down to what failed."""

from __future__ import annotations

import re

from self_improve.text.excerpt import clean, one_line, redacted
from self_improve.text.failures.trouble import announces_an_error

_LINES, _WIDTH = 3, 120
_PREFIX = re.compile(r"^(?:([^\t]+)\t[^\t]+\t)?\ufeff?(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?)?")
"""GitHub's: the job, the step and the time."""
_SPELLED_COLOUR = re.compile(r"\^\[\[[\d;]*m")
"""`gh` prints an escape as `^[` where its output is piped."""
_END = re.compile(r"Process completed with exit code|ERROR: Job failed")
_ERROR = "##[error]"
_NAMES_NO_CAUSE = re.compile(
    r"(?i)^\W*(?:fail(?:ed)?|issues found)\W*$|task failed|failed on line \d+|^make: \*\*\*|^test result: "
    r"|^(?:finished|ran \S+) in \d|^\W*$"
)
"""How a task runner or a linter signs off. The cause stands in the lines before."""
_FAILED_TEST = re.compile(r"^--- FAIL: | panicked at |^called `\w+::unwrap")
_WAY_OUT = re.compile(r"(?i)\bto fix\b|\b(?:run|try) [`'\"]\w")
_FAILED_CHECK = re.compile(r"(?m)^([^\t\n]+)\tfail\t|^  X (.+)$|^X (.+)\n\S.*#\d+$")
"""A row of `gh pr checks`, and a step or an annotation of `gh run view`."""


def failed_checks(output: str) -> str:
    """The names of the checks or steps that failed. Empty if none did."""
    names = dict.fromkeys(name for groups in _FAILED_CHECK.findall(output) if not _END.search(name := "".join(groups)))
    return one_line(redacted(f"failed: {', '.join(names)}"), 2 * _WIDTH) if names else ""


def failure(log: str) -> tuple[str, str]:
    """The first job that failed, if the log names it, and its errors or else its last words."""
    job, lines, has_failed = "", list[str](), False
    for line in _SPELLED_COLOUR.sub("", clean(log)).split("\n"):
        prefix = _PREFIX.match(line)
        assert prefix
        text = line[prefix.end() :].strip()
        if _END.search(text):
            return prefix[1] or "", _cause_in(lines)
        if _is_an_error(text) and not has_failed:
            job, has_failed = prefix[1] or "", True
        if text.startswith(_ERROR) or not text.startswith(("##[", "[command]", "ok ")):
            lines.append(text)
    return (job, _cause_in(lines)) if has_failed else ("", "")


def _is_an_error(line: str) -> bool:
    return line.startswith(_ERROR) or announces_an_error(line) or bool(_FAILED_TEST.search(line))


def _cause_in(lines: list[str]) -> str:
    """The first errors, with any line that says how to mend them. With no error that names a cause, the last lines."""
    telling = [line for line in dict.fromkeys(lines) if not _NAMES_NO_CAUSE.search(line.removeprefix(_ERROR))]
    ways_out = list(filter(_WAY_OUT.search, telling))[-1:]
    found = list(filter(_is_an_error, telling)) or telling[-_LINES:]
    others = [line for line in found if line not in ways_out][: _LINES - len(ways_out)]
    return " ¦ ".join(one_line(redacted(line.removeprefix(_ERROR)), _WIDTH) for line in [*others, *ways_out])
