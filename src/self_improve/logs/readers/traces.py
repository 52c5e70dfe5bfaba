"""Stack traces of Python, Java, .NET, Node and Go: which lines belong to one, and which names the exception."""

from __future__ import annotations

import re

from self_improve.logs.record import DEBUG, INFO

_KEPT = 200  # lines of a trace, each of at most
_WIDTH = 2000  # characters

_PYTHON = "Traceback (most recent call last):"
_CRASHES = ("panic: ", "fatal error: ", "Exception in thread ", "Unhandled exception", "Uncaught ")
_CHAINS = ("During handling of the above exception", "The above exception was the direct cause")
_PARTS = ("Caused by: ", "Suppressed: ", "at ", "... ", "--- End of ", "Node.js v", "Stack trace:", *_CHAINS)
_EXCEPTION = re.compile(r"[\w.$]{0,200}(?:Error|Exception|Throwable)(?: \[\w{1,60}\]|)(?::|$)").match
_GOROUTINE = re.compile(r"goroutine \d{1,12} [^\[]{0,80}\[").match
_GO_PART = re.compile(r"created by |exit status \d|\[signal |[\w./*()\[\]{}-]{1,300}\(.{0,400}\)$").match


def starts(line: str) -> bool:
    """Whether a line that follows no record is a failure in its own right."""
    return line.startswith((_PYTHON, *_CRASHES)) or bool(_EXCEPTION(line))


class Trace:
    """The lines that follow a record."""

    def __init__(self, first: str = "", *, alone: bool = False) -> None:
        self._lines: list[str] = []
        self._exception = ""
        self._alone = alone
        self._in_python = first.endswith(_PYTHON)
        self._in_go = self._chained = False
        if alone and not self._in_python:
            self._exception = first

    def take(self, line: str, level: str) -> bool:
        """Adds the line, if it goes on from a record of that level."""
        if line[0] in " \t":
            if not self._exception and not self._in_python and _EXCEPTION(line.lstrip()):
                self._exception = line.strip()
                return True
        elif line.startswith(_PYTHON):
            if not self._begin_python(level):
                return False
        elif self._in_python:
            self._in_python, self._exception = False, line  # of a chain, the last is the one that was raised
            return True
        elif line.startswith(_CRASHES):
            return False
        elif line.startswith(_PARTS) or line.rstrip() in ("}", "]", ")", "};"):
            self._chained = line.startswith(_CHAINS)
        elif _GOROUTINE(line):
            self._in_go = True
        elif _EXCEPTION(line):
            if self._exception or (level in (INFO, DEBUG) and "." not in line.partition(":")[0]):
                return False
            self._exception = line
            return True
        elif not ((self._in_go or self._alone) and _GO_PART(line)):
            return False
        self.keep(line)
        return True

    def _begin_python(self, level: str) -> bool:
        """After ordinary news, or after a whole trace, it is a crash that nobody logged, and no part of this one."""
        if not self._chained and (level == INFO or (self._exception and (self._lines or self._alone))):
            return False
        if self._exception:
            self.keep(self._exception)
        self._in_python, self._chained, self._exception = True, False, ""
        return True

    def keep(self, line: str) -> None:
        if len(self._lines) < _KEPT:
            self._lines.append(line[:_WIDTH])

    def message(self, first: str) -> str:
        exception = self._exception[:_WIDTH]
        if first == _PYTHON and exception:
            first = exception
        if not exception and _EXCEPTION(first):
            exception = first
        return "\n".join([first, exception, *self._lines] if exception else [first, *self._lines])


def joined(message: str, stack: str) -> str:
    """A message and a trace that came in fields, laid out as if they had come line by line."""
    if "\n" not in stack and "\n" not in message:
        return f"{message}\n{stack}" if message and stack and stack not in message else message or stack
    lines = [line for line in f"{message}\n{stack}".split("\n") if line.strip()]
    if len(lines) < 2:
        return "".join(lines)
    trace = Trace(lines[0])
    for line in lines[1:]:
        if not trace.take(line, ""):
            trace.keep(line)
    return trace.message(lines[0])
