"""Whether Copilot runs with `-p`. Neither a payload nor the environment says, so its command line has to."""

from __future__ import annotations

import os
import sys


def mode() -> str:
    """`headless`, `interactive` or `unknown`."""
    process = os.getppid()
    for _ in range(4):  # There are shells in between.
        try:
            process, words = _described(process)
        except (OSError, ValueError, IndexError):
            break
        if any(os.path.basename(word) == "copilot" or "@github/copilot" in word for word in words[:2]):
            is_headless = any(word.partition("=")[0] in ("-p", "--prompt") for word in words)
            return "headless" if is_headless else "interactive"
    return "unknown"


def _described(process: int) -> tuple[int, list[str]]:
    """Its parent and its arguments."""
    if sys.platform == "darwin":
        import subprocess

        words = subprocess.run(["ps", "-o", "ppid=,args=", "-p", str(process)], capture_output=True).stdout.split()
        return int(words[0]), list(map(os.fsdecode, words[1:]))
    with open(f"/proc/{process}/stat", "rb") as status, open(f"/proc/{process}/cmdline", "rb") as line:
        return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(line.read()).split("\0")
