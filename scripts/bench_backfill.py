"""Times `backfill` beside a bare JSON parse of the same transcripts, and shows its memory as the files multiply.

    python scripts/bench_backfill.py [--files 20 200] [--histories FOLDER]

Run it with the Python that has the package. The transcripts are made up, in the shape that Claude Code writes: each
has 150 calls, one in ten failing, with every result stored twice and a median result of about 2 KB. Each `.tar.xz` in
FOLDER holds one project's real transcripts.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from self_improve.hosts.launch import launcher

PARSE = """import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in file.open("rb"):
        json.loads(line)
"""
LINE = "    total = sum(item.price * item.count for item in cart.items if not item.error)  # line {}\n"
CALLS = [
    ("Read", {"file_path": "/src/shop/cart.py"}, None, 30),
    ("Edit", {"file_path": "/src/shop/cart.py", "old_string": LINE * 5, "new_string": LINE * 8}, None, 20),
    ("Grep", {"pattern": "total", "path": "/src/shop"}, None, 10),
    ("Bash", {"command": "cd /src/shop && uv run pytest -q 2>&1 | tail -40"}, None, 15),
    ("Bash", {"command": "git diff --stat && git status"}, None, 15),
    ("Bash", {"command": "uv run pytest tests"}, "AssertionError\n1 failed in 2s", 8),
    ("Bash", {"command": "pytest tests"}, "bash: pytest: command not found", 2),
]


def records(session, chance):
    for number, (tool, arguments, error, _) in enumerate(chance.choices(CALLS, [row[3] for row in CALLS], k=150)):
        output = "".join(map(LINE.format, range(min(600, int(chance.lognormvariate(3.1, 1.3)))))) + (error or "")
        common = {"sessionId": session, "cwd": "/src/shop", "timestamp": f"2026-03-02T10:{number // 3:02}:00Z"}
        name = f"{session}-{number}"
        arguments = {key: value.replace("shop", f"shop/{name}") for key, value in arguments.items()}
        use = {"type": "tool_use", "id": name, "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": bool(error)}
        yield common | {"type": "assistant", "message": {"content": [{"type": "text", "text": LINE * 6}]}}
        yield common | {"type": "assistant", "message": {"content": [use]}}
        yield common | {"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": output}}


def measure(command, home):
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=home, env={"HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def make_up(count, folder):
    chance = random.Random(1)
    for number in range(count):
        (folder / f"s{number}.jsonl").write_text("\n".join(map(json.dumps, records(f"s{number}", chance))) + "\n")


def unpack(archives, folder):
    for archive in archives:
        (own := folder / archive.name).mkdir()
        subprocess.run(["tar", "-xf", archive, "-C", own], check=True)


def report(name, fill, learned="## [ERR-"):
    with tempfile.TemporaryDirectory() as scratch:
        (logs := (home := Path(scratch)) / "logs").mkdir()
        fill(logs)
        sizes = [file.stat().st_size / 1e6 for file in logs.rglob("*.jsonl")]
        bare, _ = measure([sys.executable, "-c", PARSE, logs], home)
        seconds, peak = measure([*launcher(), "backfill", logs], home)
        assert learned in (home / ".claude/.learnings/ERRORS.md").read_text()
        figures = f"{sum(sizes):8.0f}{seconds:9.1f}{sum(sizes) / seconds:8.1f}{seconds / bare:20.1f}{peak:9.0f}"
        print(f"{name:10}{len(sizes):6}{figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="*", default=[20, 200, 1000])
    parser.add_argument("--histories", type=Path)
    options = parser.parse_args()
    print("           files      MB  seconds    MB/s  times a bare parse  peak MB")
    for count in options.files:
        report("made up", partial(make_up, count), learned="uv run pytest")
    if options.histories:
        archives = sorted(options.histories.glob("*.tar.xz"), key=lambda it: it.stat().st_size)
        report("one real", partial(unpack, [archives[len(archives) // 2]]))
        report("all real", partial(unpack, archives))


if __name__ == "__main__":
    main()
