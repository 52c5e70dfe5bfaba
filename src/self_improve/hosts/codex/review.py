"""Whether the user has reviewed our hooks in Codex: one state for each, such as `trusted` or `modified`."""

from __future__ import annotations

import json
import re
import subprocess
import threading
from pathlib import Path

from self_improve.hosts.claude.hooks_file import is_ours
from self_improve.hosts.codex.wire import EVENTS, home
from self_improve.hosts.fields import blocks_of, part_of, text_of
from self_improve.hosts.installer import Wired
from self_improve.store.disk import files, json_lines, places


def asked_of_the_host(program: str | None, checkout: str) -> list[str] | None:
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": places.NAME, "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [checkout]}},
    ]
    if not program:
        return None
    pipe = subprocess.PIPE
    try:
        with subprocess.Popen([program, "app-server"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
            assert server.stdin and server.stdout
            deadline = threading.Timer(20, server.terminate)
            deadline.start()
            try:  # Its input stays open, since it stops at the end of that.
                server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
                server.stdin.flush()
                replies = (json_lines.parse(line) or {} for line in server.stdout)
                result = part_of(next((reply for reply in replies if reply.get("id") == 2), {}), "result")
            finally:
                deadline.cancel()
                server.terminate()
    except OSError:
        return None
    hooks = [hook for place in blocks_of(result.get("data")) for hook in blocks_of(place.get("hooks"))]
    states = [
        "off" if hook.get("enabled") is False else text_of(hook, "trustStatus") for hook in hooks if is_ours(hook)
    ]
    return states if result else None


def read_from_its_settings(ours: list[Wired]) -> list[str]:
    """Only whether the event has had a review in that file."""
    settings = files.read(Path(home(), "config.toml")).replace("\\\\", "\\")
    names = {hook: re.sub("(?<=.)([A-Z])", r"_\1", event).lower() for hook, event in EVENTS.items()}
    return ["trusted" if f"{one.file}:{names[one.hook]}:" in settings else "untrusted" for one in ours]
