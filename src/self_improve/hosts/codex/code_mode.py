"""Code Mode, in which a call is a script that calls the tools. Older transcripts have only its source and its print."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.hosts.reader import Json

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_ARGUMENT = r"""(?<![\w"'])["']?(?P<name>cmd|command|workdir|session_id|yield_time_ms)["']?\s*:\s*"""
_TOKEN = re.compile(rf"tools\.(?P<tool>\w+)\(|{_ARGUMENT}(?P<value>{_STRING}|\d+)|{_STRING}|//.*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_RESULT = re.compile(r'\{\s*"(?:chunk_id|exit_code|wall_time_seconds|output)"')


@dataclass
class Step:
    tool: str
    arguments: Json


def steps(source: str) -> list[Step]:
    """Its calls of the shell's tools, with the arguments that are literals. A template keeps its `${…}`."""
    found: list[Step] = []
    for token in _TOKEN.finditer(source[:200_000]):
        if token["tool"]:
            found.append(Step(token["tool"], {}))
        elif token["name"] and found:
            found[-1].arguments.setdefault(token["name"], _value(token["value"]))
    return [step for step in found if step.tool in ("exec_command", "shell_command", "write_stdin")]


def _value(literal: str) -> str:
    def letter(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    return literal if literal.isdecimal() else re.sub(r"(?s)\\(?:u([0-9a-fA-F]{4})|(.))", letter, literal[1:-1])


def results(printed: list[str], count: int) -> list[Json]:
    """One for each step: what the tool returned, as far as the script printed it. Empty where that can't be told."""
    whole = [result for text in printed for result in _objects(text)]
    if len(whole) == count:
        rest = "\n".join(text for text in printed if not _RESULT.search(text)) if count == 1 else ""
        return [{"output": rest} | result for result in whole]
    if count == 1 or (len(printed) == count and not whole):
        return [{"output": text} for text in (["\n".join(printed)] if count == 1 else printed)]
    return [{}] * count


def _objects(text: str) -> Iterator[Json]:
    at = 0
    while start := _RESULT.search(text, at):
        try:
            result, at = json.JSONDecoder().raw_decode(text, start.start())
        except ValueError:  # It was cut.
            at = start.end()
            fields = re.findall(r'"(exit_code|session_id)":\s*(-?\d{1,9})', text[at : at + 200])
            result = {name: int(number) for name, number in fields}
        if "exit_code" in result or "session_id" in result:
            yield result
