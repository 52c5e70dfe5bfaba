"""The host's own process, which tells what no payload does: how it was started, and whether it still lives."""

from __future__ import annotations

import os
import sys

_SHELLS = ("sh", "bash", "dash", "zsh", "fish")


def ancestors(most: int = 4) -> list[tuple[int, list[str]]]:
    """The nearest few, each with its arguments. None on Windows."""
    found: list[tuple[int, list[str]]] = []
    process = os.getppid()
    try:
        while len(found) < most and process > 1:
            parent, words = _described(process)
            found.append((process, words))
            process = parent
    except (OSError, ValueError, IndexError):
        pass
    return found


def _described(process: int) -> tuple[int, list[str]]:
    if sys.platform == "darwin":
        import subprocess

        words = subprocess.run(["ps", "-o", "ppid=,args=", "-p", str(process)], capture_output=True).stdout.split()
        return int(words[0]), list(map(os.fsdecode, words[1:]))
    with open(f"/proc/{process}/cmdline", "rb") as line:
        return int(_status(process)[1]), os.fsdecode(line.read()).split("\0")


def _status(process: int) -> list[str]:
    with open(f"/proc/{process}/stat", "rb") as status:
        return status.read().rpartition(b")")[2].decode().split()


def command_line_of_the_host() -> list[str]:
    """That of the nearest process that is no shell. Empty if there is no telling."""
    lines = (words for _, words in ancestors(most=10) if words and os.path.basename(words[0]) not in _SHELLS)
    return next(lines, [])


def of_the_host() -> str:
    """A name for `is_alive`. It is empty if there is no telling."""
    hosts = (process for process, words in ancestors() if words and os.path.basename(words[0]) not in _SHELLS)
    process = next(hosts, 0)
    return f"{_namespace()}/{process}/{_birth(process)}" if process else ""


def is_alive(name: str) -> bool | None:
    """None for a process in another container."""
    namespace, process, birth = [*name.split("/"), "", ""][:3]
    return _birth(int(process)) == birth if namespace == _namespace() and process.isdecimal() else None


def _namespace() -> str:
    return os.readlink("/proc/self/ns/pid") if os.path.islink("/proc/self/ns/pid") else "machine"


def _birth(process: int) -> str:
    """Process ids are used again. Empty for one that is gone."""
    try:
        if sys.platform == "darwin":
            os.kill(process, 0)
            return "unknown"
        status = _status(process)
        return "" if status[0] == "Z" else status[19]
    except (OSError, IndexError):
        return ""
