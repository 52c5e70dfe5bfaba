"""How many of the commands in Codex's and Copilot's transcripts we read.

    python scripts/count_commands.py FOLDER...

What is present is counted apart from our readers: each distinct call of a shell tool, and in Code Mode each place in
a script that names one. Exits 1 if a folder has under 95% read.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from self_improve.hosts import archive

SHELLS = ("exec_command", "shell_command", "shell", "bash", "powershell")


def present(files: list[Path]) -> int:
    calls = {}
    for record in (json.loads(line) for file in files for line in file.read_bytes().splitlines()):
        call = record.get("payload") or record.get("data") or {}
        if call.get("type") == "function_call" or record["type"] == "tool.execution_start":
            calls[call.get("call_id") or call["toolCallId"]] = (call.get("name") or call["toolName"]) in SHELLS
        elif call.get("type") == "custom_tool_call" and call["name"] == "exec":
            calls[call["call_id"]] = sum(call["input"].count(f"tools.{name}(") for name in SHELLS)
    return sum(calls.values())


def main() -> int:
    shares = []
    for folder in map(Path, sys.argv[1:]):
        files = sorted(folder.rglob("*.jsonl"))
        calls = [it for file in files for it in archive.opened(file).events() if it.action == "shell"]
        read, wanted = len({(it.session, it.id) for it in calls}), present(files)
        shares.append(read / max(wanted, 1))
        outcomes = ", ".join(f"{number} {name}" for name, number in Counter(it.outcome for it in calls).most_common())
        print(f"{folder.name}: {read} of {wanted} ({shares[-1]:.1%}), {len(calls) - read} twice; {outcomes}")
    return int(min(shares, default=0) < 0.95)


if __name__ == "__main__":
    sys.exit(main())
