"""Times the hooks at their worst moments, as multiples of `python -c pass` in the same run.

    python scripts/bench_stalls.py [--runs 20]

It uses the virtualenv that runs it. Exits 1 if a median misses its target.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bench_hooks import BASE, NO_PYTHON, Bench, like_claude, shell, spread
from filelock import FileLock

STALL, GROWTH = 25, 12
PROMPT = {"prompt": "Add a discount to the cart."}


def state(bench):
    return bench.home / ".local/state/self-improve-hook"


def behind_a_writer(bench, runs):
    with FileLock(state(bench) / "writer.lock"):
        for number in range(runs):
            bench.hook(
                "",
                "PostToolUseFailure",
                f"other{number}",
                shell("ruby a.rb", error=NO_PYTHON.replace("python", "ruby")),
            )
            bench.hook("session-start, behind a writer", "SessionStart", f"s{number}", {"source": "startup"})
            time.sleep(0.5)  # For the process that finds the queue taken.
            bench.hook("prompt, behind a writer", "UserPromptSubmit", f"s{number}", PROMPT)
            time.sleep(0.5)
            bench.run([bench.python, "-c", "pass"], name=BASE)
        waiting = like_claude.processes_left_in(bench.home)
    print(f"{waiting} of our processes waited for the writer, after {2 * runs} hooks")
    bench.settle()


def rebuilt(bench):
    while list(state(bench).glob("index/*.rebuilding")):
        time.sleep(0.1)
    bench.run([bench.python, "-c", "pass"], name=BASE)


def after_changes(bench, runs):
    entries = bench.home / ".claude/.learnings/LEARNINGS.md"
    for number in range(runs):
        bench.run([bench.script, "config", "hints_per_session", str(number + 1)])
        bench.hook("prompt, after new settings", "UserPromptSubmit", f"t{number}", PROMPT)
        rebuilt(bench)
        bench.run(["git", "config", "--file", ".git/config", f"branch.b{number}.remote", "origin"])
        bench.hook("prompt, after a new git config", "UserPromptSubmit", f"u{number}", PROMPT)
        rebuilt(bench)
    bench.run([bench.script, "recall", "socket77"], name="recall, the first ever")
    for number in range(runs):
        entries.write_text(entries.read_text().replace(f"socket{7700 + number}\n", f"socket{7700 + number} now\n"))
        bench.run([bench.script, "log", "learning", f"Queue{number} needs a worker"])
        assert (
            b" now" in bench.run([bench.script, "recall", f"socket{7700 + number}"], name="recall, after a change")[1]
        )
        rebuilt(bench)


def gate(bench, runs):
    line = bench.lines("PreToolUse", "Bash")[0].argv
    for size in (10, 100, 1000) * runs:
        heredoc = f"cat > links.md <<END\n{'see github.com/a/b ' * (size * 53)}\nEND"
        rebuilt(bench)
        bench.run(line, bench.payload("g", shell(heredoc)), f"gate, {size} KB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        bench = Bench(Path(scratch), Path(sys.prefix), 10_000)
        bench.settle()
        rebuilt(bench)
        for part in (behind_a_writer, after_changes, gate):
            part(bench, runs)
        assert not list(bench.home.rglob("faults.jsonl")), "a hook that fails is quick for the wrong reason"
    base = statistics.median(bench.times.pop(BASE))
    print(f"{f'{BASE}: {base * 1000:.1f} ms':34}  median    99th")
    medians = {}
    for name in filter(None, bench.times):
        _, medians[name], worst = spread(name, bench.times[name]).values()
        print(f"{name:34}{medians[name]:8.1f}{worst:8.1f}")
    missed = [name for name, it in medians.items() if it > STALL and "gate" not in name and "ever" not in name]
    missed += ["gate"] if medians["gate, 1000 KB"] > GROWTH * medians["gate, 100 KB"] else []
    return f"missed: {'; '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
