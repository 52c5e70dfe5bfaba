"""One call as the judge reads it: its command and its error, cut so that what decides the matter stays."""

from __future__ import annotations

import re

from rapidfuzz.distance import Prefix

from self_improve.learn.calls import Call
from self_improve.text.excerpt import one_line
from self_improve.text.failures.trouble import announces_an_error, is_troubled

_FOR_FILTERS = re.compile(r" 2>&1| 2>/dev/null| \| (?:tail|head)(?: -n)?(?: -?\d+)?(?=$|;|\n| &&)")
_HEREDOC = re.compile(r"(<<-? ?['\"]?(\w{1,30})['\"]?[^\n]{0,200}\n[^\n]{0,40}).*?\n[ \t]*\2\b", re.DOTALL)
_COMMENT = re.compile(r"(?m)^[ \t]*# .*\n")
_HIDES_THE_STATUS = re.compile(r"\|\||\| ?\w|2>/dev/null|(?<!&)&(?![&>\d])")
_SHELLS = {"zsh": ("(eval):", "zsh:"), "bash": ("bash: ", "/bin/bash: ", "/usr/bin/bash: ")}


def place(call: Call, usual: str) -> str:
    """The folder in which a command ran, unless that is the usual one."""
    folder = call.folder(call.cwd)
    return "" if folder == usual or call.event.action != "shell" else f" in {one_line(folder, 60)}"


def command(call: Call, limit: int) -> str:
    """A call's start, for where any part of it will do."""
    return _around(call, limit, 0)


def failed_command(call: Call, limit: int) -> str:
    """A failed call, with the word that its error names, or else with the step that failed."""
    text, step = _text(call), call.failed_step
    clues = (call.failure.subject if call.failure else "", " ".join(step.typed[:2]) if step else "")
    found = (text.find(clue) for clue in clues if len(clue) > 1)
    return _around(call, limit, next((at for at in found if at >= 0), 0))


def later_command(call: Call, failed: Call, limit: int) -> str:
    """A call after a failure, with the place at which it begins to differ from the failed one."""
    if call.event.text == failed.event.text:
        return "(the same)"
    return _around(call, limit, Prefix.similarity(_text(call), _text(failed)))


def _text(call: Call) -> str:
    """On one line, without comments and filters, and with only the start of a heredoc."""
    event = call.event
    if event.action != "shell":
        return f"{event.tool} {call.relative(event.subject or event.text)}"
    text = event.text.removeprefix(f"cd {call.top} && ") if call.cwd == call.top else event.text
    text = _COMMENT.sub("", _HEREDOC.sub(r"\1…\n\2", call.relative(text)))
    lines = _FOR_FILTERS.sub("", text.replace("\\\n", " ")).split("\n")
    return "$ " + " ⏎ ".join(" ".join(line.split()) for line in lines if line.strip())


def _around(call: Call, limit: int, at: int) -> str:
    text, start = _text(call), limit // 3
    if len(text) > limit and at > limit - start:
        text = f"{text[:start]} … {text[max(start, min(at - start // 2, len(text) - limit + start + 3)) :]}"
    return one_line(text, limit)


def outcome(call: Call) -> str:
    """How far it is known that a call did not fail. The judge's instructions explain these words."""
    if call.event.outcome != "success":
        return "started"
    if not call.worked:
        return "erred"
    is_hidden = call.event.action == "shell" and _HIDES_THE_STATUS.search(_HEREDOC.sub("", call.event.text))
    return "quiet" if is_hidden else "ok"


def error(call: Call) -> str:
    """The line that tells the cause, and the next that may."""
    lines = [one_line(call.relative(line), 180) for line in call.event.output.split("\n") if line.strip()]
    if call.event.action != "shell":
        return one_line(re.sub(r"</?tool_use_error>", "", " ".join(lines)), 260)
    telling = [one_line(call.relative(call.failure.line), 180)] if call.failure and call.failure.line else []
    others = (*filter(announces_an_error, lines), *(line for line in lines if is_troubled(line.lower())), *lines[-1:])
    return one_line(" ¦ ".join(list(dict.fromkeys((*telling, *others)))[:2]), 260)


def machine(calls: list[Call]) -> str:
    """The shell and the system of a session, as far as its errors and its folders show them."""
    commands = [call for call in calls if call.event.action == "shell" and not any(step.host for step in call.steps)]
    lines = [line for call in commands for line in call.event.output.split("\n")]
    found = [name for name, signs in _SHELLS.items() if any(line.startswith(signs) for line in lines)][:1]
    if any(call.event.is_powershell for call in commands):
        found.append("PowerShell")
    top = calls[0].top if calls else ""
    if top.startswith("/Users/"):
        found.append("macOS")
    elif top[1:2] == ":":
        found.append("Windows")
    return ", ".join(found)
