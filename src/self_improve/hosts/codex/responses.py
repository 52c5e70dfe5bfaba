"""Commands in a transcript that has no completed items: each is a request, and ends in a result that may come later."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from self_improve.events.event import Event
from self_improve.hosts.codex import code_mode
from self_improve.hosts.codex.wire import TOOLS, fill_by_output
from self_improve.hosts.fields import blocks_of, name_of, part_of, text_of, words_of
from self_improve.hosts.reader import Json
from self_improve.store.disk import json_lines

if TYPE_CHECKING:
    from self_improve.events.event import Outcome

_SHELLS = ("exec_command", "shell_command", "shell", "container.exec", "local_shell_call")
_HEAD = re.compile(
    r"(?m)^(?:(?:Process exited with code|Exit code:) (-?\d{1,9})|Process running with session ID (\w+))$"
)
_NEVER_RAN = ("aborted", "exec command rejected", "failed to parse function")
_LONGEST_OUTPUT = 200_000


@dataclass
class Command:
    position: int
    event: Event
    text: str
    output: str = ""


@dataclass
class _Script:
    position: int
    event: Event
    steps: list[code_mode.Step]
    printed: list[str] = field(default_factory=list)


class Commands:
    def __init__(self) -> None:
        self._commands: dict[str, Command] = {}
        """By the id of the call that began it."""
        self._scripts: dict[str, _Script] = {}
        self._handles: dict[str, str] = {}
        """The id of a command or a script that still runs, by the number of its process or cell."""
        self._polls: dict[str, str] = {}
        """The same, by the id of a call that asks after it."""

    @property
    def positions(self) -> list[int]:
        """Where those begin that have not ended."""
        return [command.position for command in self._commands.values()] + [
            script.position for script in self._scripts.values()
        ]

    def drop(self, call_id: str) -> None:
        self._commands.pop(call_id, None)

    def begin(self, position: int, event: Event, request: Json) -> bool:
        """Returns whether it is about a command."""
        name = name_of(request, "name") or name_of(request, "type")
        arguments = part_of(request, "action") or arguments_of(request)
        if name in _SHELLS:
            self._start(position, event, arguments)
        elif name == "exec":
            self._scripts[event.id] = _Script(position, event, code_mode.steps(text_of(request, "input")))
        elif name in ("write_stdin", "wait"):
            handle = f"cell {arguments['cell_id']}" if "cell_id" in arguments else str(arguments.get("session_id"))
            self._polls[event.id] = self._handles.get(handle, "")
        return name in (*_SHELLS, "exec", "write_stdin", "wait")

    def _start(self, position: int, event: Event, arguments: Json) -> None:
        folder = text_of(arguments, "workdir") or text_of(arguments, "working_directory")
        is_whole = re.match(r"[/\\]|[A-Za-z]:", folder)
        event.cwd = (folder if is_whole else f"{event.cwd}/{folder}" if folder.strip(".") else event.cwd)[:1000]
        if text := script_of(arguments.get("cmd") or arguments.get("command")):
            self._commands[event.id] = Command(position, event, text)

    def answer(self, call_id: str, output: object) -> Iterator[Event]:
        name = self._polls.pop(call_id, call_id)
        if name in self._scripts:
            yield from self._of_a_script(name, output)
        elif name in self._commands:
            text = words_of(output)
            if name == call_id and text.startswith(_NEVER_RAN):
                yield self._done(name, None, "")
            elif name == call_id and text.startswith(("exec_command failed", "Command blocked by", "execution error")):
                yield self._done(name, 1, text.replace("\\n", "\n"))
            else:
                yield from self._go_on(name, _result(text))

    def end(self, told: Json) -> Iterator[Event]:
        """Some versions say so themselves, with the whole output."""
        if (name := name_of(told, "call_id")) in self._commands and isinstance(code := told.get("exit_code"), int):
            self._commands[name].output = ""
            yield self._done(name, code, text_of(told, "aggregated_output") or text_of(told, "stderr"))

    def give_up(self) -> Iterator[Event]:
        """At the end of a turn. A server may run for good."""
        for name in list(self._scripts):
            yield from self._of_a_script(name, "")
        for name in list(self._commands):
            yield self._done(name, None, "")

    def _go_on(self, name: str, result: Json) -> Iterator[Event]:
        command, code, output = self._commands[name], result.get("exit_code"), text_of(result, "output")
        if isinstance(code, int):
            yield self._done(name, code, output)
        else:
            command.output = (command.output + output)[-_LONGEST_OUTPUT:]
            self._handles[str(result.get("session_id", ""))] = name

    def _of_a_script(self, name: str, output: object) -> Iterator[Event]:
        script = self._scripts[name]
        first, *more = [text_of(block, "text") for block in blocks_of(output)] or [words_of(output)]
        head, _, rest = first.partition("Output:\n")
        script.printed += filter(None, [rest, *more])
        if cell := re.match(r"Script running with cell ID (\w+)", head):
            self._handles[f"cell {cell[1]}"] = name
            return
        del self._scripts[name]
        is_whole = head.startswith("Script completed")
        results = code_mode.results(script.printed, len(script.steps)) if is_whole else [{}] * len(script.steps)
        for number, (step, result) in enumerate(zip(script.steps, results, strict=True)):
            own = f"{name}.{number}"
            if step.tool == "write_stdin":
                own = self._handles.get(step.arguments.get("session_id", "none"), "")
            else:
                self._start(script.position, script.event.but(id=own), step.arguments)
            if own not in self._commands:
                continue
            if step.tool == "write_stdin" or result.keys() != {"output"}:
                yield from self._go_on(own, result)
            else:
                yield _by_its_output(self._commands.pop(own), result["output"], _returned_early(step, head))

    def _done(self, name: str, code: int | None, output: str) -> Event:
        command = self._commands.pop(name)
        TOOLS.describe(command.event, "Bash", "shell", {"command": command.text}, ending(code), command.output + output)
        return command.event


def _returned_early(step: code_mode.Step, head: str) -> bool:
    """Otherwise the tool may have stopped waiting for a command that still runs."""
    took, limit = re.search(r"Wall time (\d{1,6})", head), step.arguments.get("yield_time_ms", "10000")
    return took is not None and limit.isdecimal() and 1000 * int(took[1]) < int(limit[:9])


def _by_its_output(command: Command, output: str, has_ended: bool) -> Event:
    """The script printed no exit code. A command that ended and names no trouble has most likely worked."""
    if not fill_by_output(command.event, {"command": command.text}, output) and has_ended:
        command.event.outcome = "success"
    return command.event


def ending(code: object) -> Outcome:
    return "unknown" if not isinstance(code, int) or code < 0 else "failure" if code else "success"


def arguments_of(request: Json) -> Json:
    return json_lines.parse(text_of(request, "arguments").encode("utf-8", "replace")) or {}


def script_of(command: object) -> str:
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = list(map(str, command))
    return words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"], ["/c"]) else shlex.join(words)


def _result(text: str) -> Json:
    """A few lines about the process and then its output; in the oldest versions, JSON."""
    if text.startswith("{") and (old := json_lines.parse(text.encode("utf-8", "replace"))):
        return old | part_of(old, "metadata")
    head, _, output = text.partition("\nOutput:\n")
    code, process = [("", ""), *_HEAD.findall(head)][-1]
    return {"output": output, "session_id": process} | ({"exit_code": int(code)} if code else {})
