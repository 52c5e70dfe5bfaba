"""Times whole processes, as `install` wires them, against `python -c pass` in the same fresh virtualenv.

    python scripts/bench_hooks.py [HISTORIES] [--projects A B] [--runs 40] [--entries 200 2000] [--env VENV]

Each time is divided by that of the `python -c pass` just before it, since a shared machine changes speed. With
HISTORIES, the hooks around a call get real calls from there. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import compress
from pathlib import Path

import histories

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests/support"))

import like_claude  # noqa: E402

BASE = "python -c pass"
TESTS = "tests/test_cart.py::test_total PASSED\n" * 80
NO_PYTHON = "Exit code 127\nbash: python: command not found"
RAISES_NO_HOOK = ("<tool_use_error>", "The user doesn't", "Permission to", "requires approval", "blocked by hook")
TARGETS = {"pre-tool": 1.25, "post-tool": 1.25, "tool-failure": 2, "prompt": 2, "session-start": 2, "session-end": 20}
TARGETS |= {"--help": 8, "whereami": 8, "recall": 15}
TARGETS |= {"waited for": 0.15, "CPU": 0.5}
A_SESSION, A_TURN = 60, 12


def shell(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, **fields}


def blocks(transcript):
    for line in transcript.splitlines():
        try:
            content = json.loads(line)["message"]["content"]
        except (ValueError, KeyError, TypeError):
            continue
        if isinstance(content, list):
            yield from content


def real_calls(transcript):
    """Each as the event that it ends with, and that event's fields."""
    asked = {}
    for block in blocks(transcript):
        if block.get("type") == "tool_use":
            asked[block["id"]] = {"tool_name": block["name"], "tool_input": block["input"]}
        elif block.get("tool_use_id") in asked:
            call, said = asked.pop(block["tool_use_id"]), block.get("content") or ""
            said = said if isinstance(said, str) else "\n".join(part.get("text", "") for part in said)
            if not block.get("is_error"):
                yield "PostToolUse", call | {"tool_response": {"stdout": said}}
            else:
                is_silent = any(sign in said[:200] for sign in RAISES_NO_HOOK)
                yield None if is_silent else "PostToolUseFailure", call | {"error": said}


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def spread(name, values):
    median, worst = statistics.median(values), sorted(values)[len(values) * 99 // 100]
    figures = {"mean": statistics.mean(values), "median": median, "99th percentile": worst}
    return {f"{name}, {it}": value for it, value in figures.items()}


class Bench:
    def __init__(self, home, environment, entries):
        self.home, self.python, self.script = home, environment / "bin/python", environment / "bin/self-improve-hook"
        self.times, self.calls, self.cpu, self.base = defaultdict(list), 0, 0.0, 1.0
        for folder in (".claude/.learnings", "shop/.git", "bin"):
            (home / folder).mkdir(parents=True)
        (home / "bin/claude").write_text(
            "#!/bin/sh\necho 2.1.358\n"
        )  # Only so that `install` picks that version's form.
        (home / "bin/claude").chmod(0o755)
        entry = (
            "## [LRN-20990101-{0:05}] insight\n**Status**: resolved\n### Summary\nService{0} listens on socket{0}\n\n"
        )
        (home / ".claude/.learnings/LEARNINGS.md").write_text("".join(map(entry.format, range(entries))))
        self.run([self.script, "install", "--host", "claude"])
        self.run(
            [
                self.script,
                "log",
                "error",
                "No python",
                "--command",
                "python a.py",
                "--error",
                NO_PYTHON,
                "--fix",
                "Use python3",
            ]
        )
        self.hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]

    def run(self, command, payload=None, name=""):
        """Its CPU time, with its children's, is added to `cpu`. Its time is kept as a multiple of the last BASE's."""
        variables = {"HOME": str(self.home), "PATH": f"{self.home}/bin:/usr/bin:/bin"}
        variables["CLAUDE_CODE_SESSION_ID"] = (payload or {}).get("session_id", "")
        options = {"cwd": self.home / "shop", "env": variables, "check": True, "stdout": subprocess.PIPE}
        stdin, before, start = json.dumps(payload).encode(), children_cpu(), time.perf_counter()
        said = subprocess.run(command, input=stdin, **options).stdout
        seconds = time.perf_counter() - start
        self.cpu += children_cpu() - before
        self.base = seconds if name == BASE else self.base
        self.times[name].append(seconds if name == BASE else seconds / self.base)
        return seconds, said

    def lines(self, event, tool):
        return like_claude.lines_for(self.hooks[event], tool)

    def payload(self, session, fields):
        self.calls += 1
        return {"session_id": session, "cwd": str(self.home / "shop"), **fields, "tool_use_id": f"t{self.calls}"}

    def python_line(self, event, tool):
        """The process that does all the work, without the shell before it."""
        line = self.lines(event, tool)[-1].argv
        return line[2:-1] if line[-1] == "--unwaited" else line

    def hook(self, name, event, session, fields, says=None):
        reply = self.run(self.python_line(event, fields.get("tool_name", "")), self.payload(session, fields), name)[1]
        assert says in (None, bool(reply)), (name, reply)

    def as_the_host(self, event, session, fields):
        """Runs every line that matches. Returns how long the host waits: for those that are not async."""
        payload = self.payload(session, {"transcript_path": str(self.home / f"{session}.jsonl"), **fields})
        lines = self.lines(event, fields["tool_name"]) if event else []
        return sum(self.run(it.argv, payload)[0] * (not it.is_async) for it in lines)

    def settle(self):
        self.run([self.script, "drain"])
        self.hook("", "SessionStart", "warm", {})

    def around_calls(self, calls):
        waits, cpus = [], []
        for number, (event, fields) in enumerate(calls):
            session, before = f"c{number // A_SESSION}", {name: fields[name] for name in ("tool_name", "tool_input")}
            (self.home / f"w{session}.jsonl").touch()
            self.cpu = 0
            self.run([self.python, "-c", "pass"], name=BASE)
            base_cpu = self.cpu
            waited = self.as_the_host("PreToolUse", f"w{session}", before)
            waits.append((waited + self.as_the_host(event, f"w{session}", fields)) / self.base)
            cpus.append(self.cpu / base_cpu - 1)
            if self.lines("PreToolUse", fields["tool_name"]):
                self.hook("pre-tool", "PreToolUse", session, before)
            if event == "PostToolUse":
                self.hook("post-tool", event, session, fields)
            self.forget_the_others()
            if number % A_TURN == A_TURN - 1:
                (self.home / ".local/state/self-improve-hook/expecting").unlink(missing_ok=True)
        failed = [event == "PostToolUseFailure" for event, _ in calls]
        return {
            **spread("waited for", waits),
            "  of the mean, failures": sum(compress(waits, failed)) / len(calls),
            **spread("CPU", cpus),
            "  of that mean, failures": sum(compress(cpus, failed)) / len(calls),
            "calls that start Python": statistics.mean(it > 1 for it in cpus),
        }

    def forget_the_others(self):
        """These sessions stand for one after another, so none has to wait for another's lesson."""
        shutil.rmtree(self.home / ".local/state/self-improve-hook/promising", ignore_errors=True)

    def the_rest(self, runs):
        append = 'jq -c "{tool_name, tool_input}" >> log.jsonl'
        others = {"node -e 0": ["node", "-e", "0"], "bash + jq": ["jq", "-n"]}
        others = {name: [shutil.which(it[0]), *it[1:]] for name, it in others.items() if shutil.which(it[0])}
        others |= {"bash + jq": ["bash", "-c", append]} if "bash + jq" in others else {}
        for number in range(runs):
            self.run([self.python, "-c", "pass"], name=BASE)
            self.hook("session-start", "SessionStart", f"s{number}", {"source": "startup"}, says=True)
            for name, command in others.items():
                self.run(command, shell("ls"), name)
            for words in (["--help"], ["whereami"], ["recall", "socket77"]):
                self.run([self.script, *words], name=words[0])
        for session in (f"s{number}" for number in range(runs)):
            self.run([self.python, "-c", "pass"], name=BASE)
            self.hook(
                "prompt", "UserPromptSubmit", session, {"prompt": "Add a discount to the cart, and keep the API."}
            )
            self.hook(
                "tool-failure, with a hint", "PostToolUseFailure", session, shell("python a.py", error=NO_PYTHON), True
            )
            self.hook("post-tool, with a secret", "PostToolUse", session, shell("API_KEY=made-up-1234 make"), False)
        for session in (f"long{number}" for number in range(3)):
            self.settle()
            self.run([self.python, "-c", "pass"], name=BASE)
            self.hook("", "PostToolUse", session, shell("pytest | tail", tool_response={"stdout": TESTS}))
            (log,) = (self.home / ".local/state/self-improve-hook/pending").glob(f"{session}-*")
            log.write_text("".join(log.read_text().replace('"id":"', f'"id":"{call}') for call in range(500)))
            self.hook("session-end, 500 calls", "SessionEnd", session, {})
        self.settle()

    def megabytes(self):
        line = self.python_line("PostToolUse", "Bash")
        report = "lambda code, end=os._exit: (os.write(1, open('/proc/self/status', 'rb').read()), end(code))"
        code = f"import os; os._exit = {report}; {line[3]}"
        status = self.run(
            [*line[:3], code, *line[4:]], self.payload("m", shell("ls", tool_response={"stdout": TESTS}))
        )[1]
        return int(re.search(rb"VmHWM:\s*(\d+)", status)[1]) / 1024


def measure(environment, entries, calls, runs):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        bench = Bench(Path(scratch), environment, entries)
        bench.settle()
        bench.the_rest(runs)
        ratios = bench.around_calls(calls)
        medians = {name: statistics.median(values) for name, values in bench.times.items() if name}
        ratios |= {name: it for name, it in medians.items() if name != BASE}
        memory = f", post-tool peaks at {bench.megabytes():.1f} MB" if sys.platform == "linux" else ""
        print(f"{entries} entries: {BASE} takes {medians[BASE] * 1000:.1f} ms{memory}", flush=True)
        assert not list(bench.home.rglob("faults.jsonl")), "a hook that fails is quick for the wrong reason"
        return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, nargs="?")
    parser.add_argument("--projects", nargs="*")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--calls", type=int, default=1000, help="seeded stretches of the real ones, in their order")
    parser.add_argument("--entries", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--env", type=Path, help="a virtualenv that has the package; by default a fresh one")
    options = parser.parse_args()
    calls = [("PostToolUse", shell("pytest -v | tail -80", tool_response={"stdout": TESTS}))] * options.runs
    if options.histories:
        transcripts = histories.transcripts(options.histories, options.projects)
        calls = [call for _, transcript in transcripts for call in real_calls(transcript)]
    stretches = [calls[at : at + A_SESSION] for at in range(0, max(1, len(calls) - A_SESSION), A_SESSION)]
    random.Random(1).shuffle(stretches)
    calls = [call for stretch in stretches for call in stretch][: options.calls]
    with tempfile.TemporaryDirectory() as scratch:
        if not options.env:
            subprocess.run([sys.executable, "-m", "venv", scratch], check=True)
            subprocess.run([os.path.join(scratch, "bin/python"), "-m", "pip", "install", "--quiet", ROOT], check=True)
        columns = [measure(options.env or Path(scratch), entries, calls, options.runs) for entries in options.entries]
    print(f"{'entries':30}" + "".join(f"{entries:8}" for entries in options.entries) + "  target")
    missed = False
    for name in columns[0]:
        target = None if "secret" in name or "99th" in name else TARGETS.get(name.partition(",")[0])
        is_over = bool(target) and max(column[name] for column in columns) > target
        print(f"{name:30}" + "".join(f"{it[name]:8.2f}" for it in columns) + f"{target or '':>8}" + " missed" * is_over)
        missed |= is_over
    return missed


if __name__ == "__main__":
    sys.exit(main())
