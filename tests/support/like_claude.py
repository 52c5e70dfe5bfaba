"""What the tests, the fault harness and the benchmarks need to stand in for Claude Code."""

import re
from pathlib import Path
from typing import NamedTuple


class Line(NamedTuple):
    argv: list
    is_async: bool


def lines_for(groups, tool=""):
    """Those that the host would start, of one event's groups in its settings."""
    matching = (it for it in groups if re.fullmatch(it.get("matcher", "*").replace("*", ".*"), tool))
    return [
        Line([it["command"], *it["args"]] if "args" in it else ["/bin/sh", "-c", it["command"]], "async" in it)
        for group in matching
        for it in group["hooks"]
    ]


def processes_left_in(home):
    def is_there(process):
        try:
            return f"HOME={home}\0".encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return sum(map(is_there, Path("/proc").glob("[0-9]*")))
