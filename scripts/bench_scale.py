"""Shows how the cold path grows with its input, and what a year of heavy use leaves behind.

    python scripts/bench_scale.py [entries] [calls] [projects] [recall] [year] [--runs 3] [--year-calls 500000]

Each figure is the CPU time of a whole process in a scratch home, the least of its runs, or for the year their
median. The input is made up.
Exits 1 if ten times the input costs over twelve times the time, or another target is missed.
"""

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime, timezone
from pathlib import Path

from self_improve.hosts.launch import launcher

DAY, START = 86400, datetime(2026, 1, 1, 9, tzinfo=timezone.utc).timestamp()
GROWTH, RECALL, MEGABYTES, AGEING = 12, 15, 150, 1.5
REBUILD = "import os; from self_improve.recall.indexing import rebuild; rebuild(os.getcwd(), 'claude', False)"
ENTRY = """## [LRN-20260101-{0:05}] insight

**Logged**: 2026-01-01T09:00:00Z
**Priority**: medium
**Status**: resolved

### Summary
The {1} service listens on socket{0}, and needs {2} before {3}.

### Details
Seen while working on {2} and {3}.

### Suggested Action
Start {1} first.

### Metadata
- Source: conversation
- Scope: global

---

"""


def word(number):
    return "".join("bcdfghklmnprstvz"[int(digit, 16)] + "aeiou"[int(digit, 16) % 5] for digit in f"{number:04x}")


class Home:
    def __init__(self, folder, entries=0):
        self.path, self.now, self.random = Path(tempfile.mkdtemp(dir=folder)).resolve(), START, random.Random(1)
        self.project, self.state = self.path / "shop", self.path / ".local/state/self-improve-hook"
        for it in (self.project / ".git", self.path / ".claude/.learnings", self.state / "pending"):
            it.mkdir(parents=True)
        texts = (ENTRY.format(it, word(it), word(it * 7 % 900), word(it * 13 % 700)) for it in range(entries))
        (self.path / ".claude/.learnings/LEARNINGS.md").write_text("# Learnings\n\n" + "".join(texts))
        self.sessions = 0

    def cpu(self, *command):
        now = datetime.fromtimestamp(self.now, timezone.utc).isoformat()
        variables = {"HOME": str(self.path), "PATH": "/usr/bin:/bin", "SELF_IMPROVE_NOW": now}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.said = subprocess.run(command, cwd=self.project, env=variables, check=True, stdout=subprocess.PIPE).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert not (self.state / "faults.jsonl").exists(), (self.state / "faults.jsonl").read_text()
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def run(self, *words):
        return self.cpu(*launcher(), *words)

    def session(self, calls, programs=200):
        """A pending log. Of 100 calls, about 3 are failing tests and 1 a mistake with its fix; a prompt every 12."""
        self.sessions += 1
        name, records = f"{self.random.getrandbits(128):032x}", []
        common = {"v": 1, "host": "claude", "session": name, "project": str(self.project), "cwd": str(self.project)}

        def add(**fields):
            self.now += 1
            records.append(json.dumps(common | {"time": float(self.now)} | fields))

        def call(text, output=""):
            fields = {
                "id": f"toolu_{self.random.getrandbits(96):024x}",
                "tool": "Bash",
                "action": "shell",
                "text": text,
            }
            add(kind="start", **fields)
            add(kind="call", outcome="failure" if output else "success", output=output, **fields)

        made = 0
        while made < calls:
            luck, module = self.random.random(), word(self.random.randrange(3000))
            if made % 12 == 0:
                add(kind="note", id=f"n{made}", cue="request", text=f"Make {module} handle the {word(made)} case")
                add(kind="mark", id=f"m{made}", cue="stop")
            if luck < 0.01 and made + 1 < calls:
                program = word(self.random.randrange(programs))
                call(f"{program} build {module}", f"Exit code 127\nbash: {program}: command not found")
                call(f"{program}3 build {module}")
                made += 1
            elif luck < 0.04:
                call(
                    f"pytest tests/test_{module}.py",
                    f"Exit code 1\nFAILED tests/test_{module}.py - assert 1 == 2\n" * 6,
                )
            else:
                call(f"grep -rn '{module}' src/{module} tests/{module} --include='*.py' | sort | head -40")
            made += 1
        add(kind="mark", id="end", cue="end")
        (self.state / "pending" / f"{name}.jsonl").write_text("\n".join(records) + "\n")

    def drain_of_copy(self):
        """Leaves the home as it was, so that it can be timed again."""
        shutil.copytree(self.path, copy := f"{self.path}.before")
        seconds = self.run("drain")
        shutil.rmtree(self.path)
        os.rename(copy, self.path)
        return seconds

    def short_drain(self):
        self.session(30)
        return self.run("drain")

    def awaited_drain(self):
        """As a hook starts it. On a large store it leaves the reflection to a process that is not counted."""
        self.session(30)
        seconds = self.run("background-drain")
        self.run("drain")
        return seconds

    def rebuild(self):
        return self.cpu(sys.executable, "-I", "-c", REBUILD)


def growth(title, sizes, homes, job, runs):
    times = [min(column) for column in zip(*([job(it) for it in homes] for _ in range(runs)), strict=True)]
    ratios = [later / earlier for earlier, later in zip(times, times[1:], strict=False)]
    cells = "".join(f"{size:>9,}: {seconds:5.2f} s" for size, seconds in zip(sizes, times, strict=True))
    print(f"{title:30}{cells}   " + ", ".join(f"{it:.1f}x" for it in ratios), flush=True)
    return max(ratios) <= GROWTH


def entries(folder, options):
    sizes = (100, 1000, 10_000)
    homes = [Home(folder, size) for size in sizes]
    jobs = {"drain of 30 calls": Home.short_drain, "lint": lambda it: it.run("lint"), "index rebuild": Home.rebuild}
    jobs["awaited drain"] = Home.awaited_drain
    held = [growth(f"{name}, entries", sizes, homes, job, options.runs) for name, job in jobs.items()]
    return all(held)


def calls(folder, options):
    sizes, held = (200, 2000, 20_000), []
    for title, length in (("drain, calls in one session", None), ("drain, calls 100 a session", 100)):
        homes = [Home(folder) for _ in sizes]
        for home, size in zip(homes, sizes, strict=True):
            for _ in range(size // (length or size)):
                home.session(length or size)
        held.append(growth(title, sizes, homes, Home.drain_of_copy, options.runs))
    return all(held)


def projects(folder, options):
    """Each has had a session of 30 calls."""
    sizes = (20, 200)
    homes = [Home(folder) for _ in sizes]
    for home, size in zip(homes, sizes, strict=True):
        home.short_drain()
        for number in range(size):
            home.project = home.path / f"project{number}"
            (home.project / ".git").mkdir(parents=True)
            home.session(30)
    return growth("drain, projects due", sizes, homes, Home.drain_of_copy, options.runs)


def recall(folder, options):
    home = Home(folder, 10_000)
    first = home.run("recall", "socket7777")
    jobs = {"base": lambda: home.cpu(sys.executable, "-c", "pass")}
    jobs |= {"rare": lambda: home.run("recall", "socket7777"), "common": lambda: home.run("recall", "service", "needs")}
    rounds = [[job() for job in jobs.values()] for _ in range(5 * options.runs)]
    base, rare, common = map(min, zip(*rounds, strict=True))
    print(
        f"recall at 10,000 entries, in `python -c pass` ({base * 1000:.1f} ms): a rare term {rare / base:.1f}x, "
        f"two in every entry {common / base:.1f}x, the first after a change {first / base:.0f}x"
    )
    return max(rare, common) <= RECALL * base


def year(folder, options):
    """Sessions of 200 calls, drained once a week. The two homes take turns, since a shared machine changes speed."""
    homes = {weeks: after_weeks(Home(folder), weeks, options.year_calls / 52) for weeks in (1, 52)}
    jobs = {"drain of 30 calls": Home.short_drain, "awaited drain": Home.awaited_drain, "index rebuild": Home.rebuild}
    jobs["status"] = lambda it: it.run("status", "--json")
    ratios = {}
    for name, job in jobs.items():
        rounds = [[job(home) for home in homes.values()] for _ in range(3 * options.runs)]
        first, last = map(statistics.median, zip(*rounds, strict=True))
        ratios[name] = last / first
        print(f"{name:30}week 1: {first:.2f} s   week 52: {last:.2f} s   {last / first:.1f}x", flush=True)
    for week, home in homes.items():
        size, facts = (home.state / "ledger.sqlite").stat().st_size / 1e6, json.loads(home.said)
        print(f"week {week}: {facts['calls']:,} calls, {facts['lessons']} lessons, a ledger of {size:.0f} MB")
    return size <= MEGABYTES and ratios["drain of 30 calls"] <= AGEING


def after_weeks(home, weeks, weekly_calls):
    for week in range(weeks):
        home.now = START + week * 7 * DAY
        while home.sessions * 200 < weekly_calls * (week + 1):
            home.session(200)
        for log in (home.state / "pending").iterdir():  # Logs age by the real clock.
            os.utime(log, (0, 0))
        home.run("drain")
    return home


def main():
    parts = {it.__name__: it for it in (entries, calls, projects, recall, year)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--year-calls", type=int, default=500_000)
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        missed = [name for name in options.parts or parts if not parts[name](folder, options)]
    return f"missed: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
