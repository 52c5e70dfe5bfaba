"""Plays a host's part towards a hook, for `doctor` and `demo`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def play(argv: list[str], fields: Mapping[str, object], cwd: Path, environment: Mapping[str, str]) -> dict[str, Any]:
    """Returns the hook's reply. Raises ValueError if a host would not be content."""
    sent = json.dumps(fields).encode()
    try:
        done = subprocess.run(argv, input=sent, cwd=cwd, env=environment, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ValueError(str(error)) from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"it exits {done.returncode}: {last}")
    try:
        reply = json.loads(done.stdout or "{}")
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        raise ValueError(f"it prints something that is no reply: {done.stdout[:80]!r}")
    return reply
