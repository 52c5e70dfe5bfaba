"""Times each hook as `install` wires it, as a multiple of `python -c pass` in the same fresh virtualenv.

    python scripts/bench_hooks.py [--runs 60] [--entries 100]

The commands take turns, so that a busy moment costs all of them alike. Exits 1 if a per-call hook is over 2.0x.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
LIMIT = 2.0
TESTS = "tests/test_cart.py::test_total PASSED\n" * 80
NO_PYTHON = "Exit code 127\nbash: python: command not found"


def shell(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, **fields}


PER_CALL = {
    "pre-tool": ("PreToolUse", shell("pytest -v | tail -80")),
    "post-tool, shell": ("PostToolUse", shell("pytest -v | tail -80", tool_response={"stdout": TESTS})),
    "post-tool, read": (
        "PostToolUse",
        {"tool_name": "Read", "tool_input": {"file_path": "/a.py"}, "tool_response": {"content": TESTS * 10}},
    ),
    "post-tool, with a secret": ("PostToolUse", shell("API_KEY=made-up-1234 make", tool_response={"stdout": "ok"})),
    "tool-failure, a test": ("PostToolUseFailure", shell("pytest", error=f"Exit code 1\n{TESTS}1 failed in 2s")),
    "tool-failure, with a hint": ("PostToolUseFailure", shell("python app.py", error=NO_PYTHON)),
    "prompt": ("UserPromptSubmit", {"prompt": "Add a discount field to the cart, and make the totals test pass."}),
    "stop": ("Stop", {"last_assistant_message": "Done."}),
}


def set_up(home, entries):
    subprocess.run([sys.executable, "-m", "venv", home / "env"], check=True)
    subprocess.run([home / "env/bin/python", "-m", "pip", "install", "--quiet", ROOT], check=True)
    (home / ".claude/.learnings").mkdir(parents=True)
    entry = "## [LRN-20990101-{0:05}] insight\n**Status**: resolved\n### Summary\nService{0} listens on socket{0}\n\n"
    (home / ".claude/.learnings/LEARNINGS.md").write_text("".join(map(entry.format, range(entries))))
    script = home / "env/bin/self-improve-hook"
    for arguments in (
        ["install"],
        ["log", "error", "No python", "--command", "python a.py", "--error", NO_PYTHON, "--fix", "Use python3"],
    ):
        run([script, *arguments], home)
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    return {event: shlex.split(groups[0]["hooks"][0]["command"]) for event, groups in hooks.items()}


def run(command, home, payload=None):
    stdin, start = json.dumps(payload).encode(), time.perf_counter()
    done = subprocess.run(command, input=stdin, cwd=home, env={"HOME": str(home)}, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--entries", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        wired = set_up(home, options.entries)
        times = {name: [] for name in ("python -c pass", *PER_CALL)}
        for number in range(options.runs):
            times["python -c pass"].append(run([home / "env/bin/python", "-c", "pass"], home)[0])
            for name, (event, fields) in PER_CALL.items():
                payload = {"session_id": f"s{number}", "cwd": scratch, "tool_use_id": name, **fields}
                seconds, reply = run(wired[event], home, payload)
                assert bool(reply) == ("hint" in name), (name, reply)
                times[name].append(seconds)
        assert not list(home.rglob("faults.jsonl")), "a hook that fails is quick for the wrong reason"
    medians = {name: statistics.median(values) for name, values in times.items()}
    for name, median in medians.items():
        print(f"{name:28}{median * 1000:6.1f} ms{median / medians['python -c pass']:6.2f}x")
    return max(medians.values()) > LIMIT * medians["python -c pass"]


if __name__ == "__main__":
    sys.exit(main())
