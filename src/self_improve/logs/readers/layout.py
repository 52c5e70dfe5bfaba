"""Turns the pattern of a line's header into a reader of such lines.

Every pattern is anchored, and each repeat in it is bounded or ends at a character that it cannot take, so that a
hostile line costs no more than a long one.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from self_improve.logs.readers import json_lines, logfmt
from self_improve.logs.readers.levels import LEVELS, of_words
from self_improve.logs.readers.times import DAYS, LAST, MINUTES, shift
from self_improve.logs.record import Record

Reader = Callable[[str], Record | None]
Header = str | tuple[str, tuple["Header", ...]]
"""A pattern, or one with the choices that may follow it."""

_PARTS = ("day", "minute", "second", "zone", "level", "module")


def reader(start: str, *headers: Header) -> Reader:
    """A line is `start`, then the first of `headers` that fits, then the message.

    Both may name the groups `day`, `minute`, `second`, `zone`, `level` and `module`.
    """
    match: Callable[[str], re.Match[str] | None]
    groups: dict[int | None, tuple[int, ...]] = {}
    days, minutes, levels = DAYS, MINUTES, LEVELS

    def compile_when_needed(line: str) -> re.Match[str] | None:
        """Most logs need one layout, and compiling them all takes longer than reading such a log."""
        nonlocal match
        if not re.match(start, line, re.ASCII):
            return None
        ends: list[str] = []
        pattern = re.compile(_branch((start, headers), "", ends), re.ASCII)
        index = pattern.groupindex
        for path in ends:
            end = index[f"end{path}"]  # being empty, it stands in for the parts that a layout lacks
            scopes = [path.rsplit("_", up)[0] for up in range(path.count("_") + 1)]
            groups[end] = tuple(next((index[p + s] for s in scopes if p + s in index), end) for p in _PARTS)
        match = pattern.match
        return match(line)

    match = compile_when_needed

    def read(line: str) -> Record | None:
        found = match(line)
        if found is None:
            return None
        day, minute, second, zone, level, module = found.group(*groups[found.lastindex])
        message = line[found.end() :].strip()
        time = None
        if day:
            time = days[day] + minutes[minute] + float(second.replace(",", ".") or 0)
            if zone and zone != "Z":
                time += shift(minute, zone)
            if not 0.0 <= time < LAST:
                time = None
        if level:
            return time, levels.get(level) or of_words(message), message, module or ""
        # Syslog and `docker logs -t` put their header before what a program wrote.
        if message[:1] == "{" or "level=" in message:
            inner = json_lines.read(message) or logfmt.read(message)
            if inner and inner[1] and inner[2]:
                return time or inner[0], inner[1], inner[2], inner[3] or module or ""
        return time, of_words(message), message, module or ""

    return read


def _branch(header: Header, path: str, ends: list[str]) -> str:
    """Group names get the branch's path, since `re` takes each name once."""
    if isinstance(header, str):
        ends.append(path)
        return re.sub(r"\(\?P<(\w+)>", rf"(?P<\g<1>{path}>", header + "(?P<end>)")
    choices = "|".join(_branch(choice, f"{path}_{n}", ends) for n, choice in enumerate(header[1]))
    return f"{_branch(header[0], path, []).removesuffix(f'(?P<end{path}>)')}(?:{choices})"
