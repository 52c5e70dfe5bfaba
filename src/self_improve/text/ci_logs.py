"""Cuts the log of a CI run, or a list of its checks, down to what failed."""

from __future__ import annotations

import re

from self_improve.text.excerpt import clean, one_line, redacted
from self_improve.text.failures.trouble import announces_an_error

_LINES, _WIDTH = 2, 130
_PREFIX = re.compile(r"^(?:([^\t]+)\t[^\t]+\t)?\ufeff?(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?)?")
"""GitHub's: the job, the step and the time."""
_END = re.compile(r"Process completed with exit code|ERROR: Job failed")
_ERROR = "##[error]"
_FAILED_CHECK = re.compile(r"(?m)^([^\t\n]+)\tfail\t|^  X (.+)$")


def failed_checks(output: str) -> str:
    """The names of the checks or steps that failed. Empty if none did."""
    names = dict.fromkeys(check or step for check, step in _FAILED_CHECK.findall(output))
    return one_line(redacted(f"failed: {', '.join(names)}"), _WIDTH) if names else ""


def failure(log: str) -> tuple[str, str]:
    """The first job that failed, if the log names it, and its errors or else its last words."""
    job, errors, last_words = "", list[str](), list[str]()
    for line in clean(log).split("\n"):
        prefix = _PREFIX.match(line)
        assert prefix
        text = line[prefix.end() :].strip()
        if _END.search(text):
            return prefix[1] or "", _joined(errors or last_words[-_LINES:])
        if text.startswith(_ERROR) or announces_an_error(text):
            job = job or prefix[1] or ""
            errors.append(text.removeprefix(_ERROR))
        elif text and not text.startswith("##["):
            last_words.append(text)
    return job, _joined(errors)


def _joined(lines: list[str]) -> str:
    return " ¦ ".join(one_line(redacted(line), _WIDTH) for line in list(dict.fromkeys(lines))[:_LINES])
