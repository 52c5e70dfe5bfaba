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

STALL, GROWTH, ENTRIES, SIZES = 25, 12, 2000, (100, 1000)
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


def gate(bench, runs, program):
    """The command has `clean` before `git`, so their order has to be found out."""
    before, after = bench.lines("PreToolUse", "Bash")[0].argv, bench.lines("PostToolUse", "Write")[-1].argv
    transcript = bench.home / "g.jsonl"
    transcript.touch()
    bench.run(after, bench.payload("g", shell("ls", tool_response={}, transcript_path=str(transcript))))
    for size in SIZES * runs:
        bench.run([bench.python, "-c", "pass"], name=BASE)
        text = "see github.com/a/b " * (size * 53)
        heredoc = shell(f"make clean && cat > links.md <<END\n{text}\nEND")
        bench.run([program, *before], bench.payload("g", heredoc), f"{program}, before a command, {size} KB")
        given = {"file_path": "links.md", "content": text}
        write = {"tool_name": "Write", "tool_input": given, "tool_response": given}
        bench.run([program, *after], bench.payload("g", write), f"{program}, after a write, {size} KB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        bench = Bench(Path(scratch), Path(sys.prefix), ENTRIES)
        bench.settle()
        bench.run([bench.python, "-c", "pass"], name=BASE)
        behind_a_writer(bench, runs)
        for program in ("sh", "bash"):
            gate(bench, runs, program)
        assert not list(bench.home.rglob("faults.jsonl")), "a hook that fails is quick for the wrong reason"
    base = statistics.median(bench.times.pop(BASE))
    print(f"{f'{BASE}: {base * 1000:.1f} ms':34}  median    99th")
    medians = {}
    for name in filter(None, bench.times):
        _, medians[name], worst = spread(name, bench.times[name]).values()
        print(f"{name:34}{medians[name]:8.1f}{worst:8.1f}")
    missed = []
    for name, median in medians.items():
        if "behind a writer" in name and median > STALL:
            missed.append(name)
        if "1000 KB" in name and median > GROWTH * medians[name.replace("1000 KB", "100 KB")]:
            missed.append(name)
    return f"missed: {'; '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
