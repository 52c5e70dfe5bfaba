"""Shows how the commands grow with their input, and what a year of heavy use does to a drain.

    python scripts/bench_scale.py [entries] [calls] [projects] [year] [--command PATH] [--runs 3]
                                  [--entries 200 2000] [--year-calls 500000] [--keep FOLDER]

Each figure is the CPU time of a whole process in a scratch home, the median of runs that take turns. The input is made
up, and goes in as entries, transcripts and hooks' payloads, so `--command` can name any build. Exits 1 if the time
grows a fifth faster than the input, or if the year misses a target.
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
import sysconfig
import tempfile
from datetime import datetime, timezone
from pathlib import Path

WEEK, START = 7 * 86400, datetime(2026, 1, 1, 9, tzinfo=timezone.utc).timestamp()
MOST_GROWTH, MOST_AGEING, MOST_MEGABYTES = 1.2, 1.5, 150
A_SESSION, A_TURN, PROGRAMS = 200, 12, 200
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


def made_up_entries(count):
    texts = ["# Learnings\n\n"]
    for number in range(count):
        texts.append(ENTRY.format(number, word(number), word(number * 7 % 900), word(number * 13 % 700)))
    return "".join(texts)


def made_up_calls(chance):
    """Commands, each with its error if it fails. Of 100, about 3 are failing tests, and 1 is a mistake with its fix."""
    while True:
        luck, module = chance.random(), word(chance.randrange(3000))
        if luck < 0.01:
            program = word(chance.randrange(PROGRAMS))
            yield f"{program} build {module}", f"Exit code 127\nbash: {program}: command not found"
            yield f"{program}3 build {module}", ""
        elif luck < 0.04:
            tests = f"tests/test_{module}.py"
            yield f"pytest {tests}", "Exit code 1\n" + f"FAILED {tests} - assert 1 == 2\n" * 6
        else:
            yield f"grep -rn '{module}' src/{module} tests/{module} --include='*.py' | sort | head -40", ""


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Home:
    def __init__(self, path, command):
        self.path, self.command, self.now = path, command, START
        self.state, self.transcripts = path / ".local/state/self-improve-hook", path / ".claude/projects/shop"
        self.entries = path / ".claude/.learnings/LEARNINGS.md"
        self.transcripts.mkdir(parents=True, exist_ok=True)
        self.entries.parent.mkdir(exist_ok=True)
        self.enter("shop")

    def enter(self, project):
        self.project = self.path / project
        (self.project / ".git").mkdir(parents=True, exist_ok=True)

    def stamp(self):
        return datetime.fromtimestamp(self.now, timezone.utc).isoformat()

    def cpu(self, *command, stdin=""):
        """Keeps the output in `said`."""
        variables = {"HOME": str(self.path), "PATH": "/usr/bin:/bin", "SELF_IMPROVE_NOW": self.stamp()}
        options = {"cwd": self.project, "env": variables, "check": True, "stdout": subprocess.PIPE, "text": True}
        before = children_cpu()
        self.said = subprocess.run(command, input=stdin, **options).stdout
        seconds = children_cpu() - before
        assert not (self.state / "faults.jsonl").exists(), (self.state / "faults.jsonl").read_text()
        return seconds

    def run(self, *words):
        return self.cpu(self.command, *words)

    def hook(self, name, **fields):
        return self.cpu(self.command, name, stdin=json.dumps({"cwd": str(self.project), **fields}))

    def transcript(self, count):
        """Writes a session of so many calls, and returns its file."""
        chance, lines = random.Random(self.now), []
        session = f"{chance.getrandbits(128):032x}"

        def add(role, content):
            record = {"type": role, "uuid": f"{session}-{len(lines)}", "sessionId": session, "cwd": str(self.project)}
            lines.append(json.dumps(record | {"timestamp": self.stamp(), "message": {"content": content}}) + "\n")

        for number, (command, error) in zip(range(count), made_up_calls(chance), strict=False):
            self.now += 2
            if number % A_TURN == 0:
                add("user", f"Make {word(chance.randrange(3000))} handle the {word(number)} case")
            call = f"toolu_{chance.getrandbits(96):024x}"
            add("assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}])
            add("user", [{"type": "tool_result", "tool_use_id": call, "content": error, "is_error": bool(error)}])
        file = self.transcripts / f"{session}.jsonl"
        file.write_text("".join(lines))
        return file

    def session(self, count):
        """As in Claude Code, a hook names the transcript, and the next drain takes the other calls from there."""
        file = self.transcript(count - 1)
        call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {}, "tool_use_id": file.stem}
        self.hook("post-tool", session_id=file.stem, transcript_path=str(file), **call)

    def change_an_entry(self):
        self.entries.write_text(self.entries.read_text().replace("Seen while", "Seen while still", 1))


def bare_python(home):
    return home.cpu(sys.executable, "-c", "pass")


def first_hook(home):
    home.change_an_entry()
    return next_hook(home)


def next_hook(home):
    home.now += 1
    return home.hook("session-start", session_id=f"s{home.now:.0f}", source="startup")


def first_recall(home):
    home.change_an_entry()
    return next_recall(home)


def next_recall(home):
    seconds = home.run("recall", "socket7")
    assert "socket7" in home.said
    return seconds


def lint(home):
    return home.run("lint")


def status(home):
    return home.run("status", "--json")


def short_drain(home):
    home.session(30)
    return home.run("drain")


def drain_of_a_copy(home):
    """Leaves the home as it was, so that it can be timed again."""
    copy = shutil.copytree(home.path, f"{home.path}.before")
    seconds = home.run("drain")
    shutil.rmtree(home.path)
    os.rename(copy, home.path)
    return seconds


def compare(title, job, homes, runs):
    """Prints a row for two homes, by their labels. Returns the second's time as a multiple of the first's."""
    times = {label: [] for label in homes}
    for _ in range(runs):
        for label, home in homes.items():
            times[label].append(job(home))
    medians = {label: statistics.median(seconds) for label, seconds in times.items()}
    first, second = medians.values()
    cells = "".join(f"{label:>10}: {seconds:6.3f} s" for label, seconds in medians.items())
    print(f"{title:40}{cells}{second / first:8.2f}x", flush=True)
    return second / first


def is_in_proportion(title, job, homes, runs):
    """The homes' labels are their sizes."""
    small, large = homes
    return compare(title, job, homes, runs) <= MOST_GROWTH * large / small


def entries(folder, options):
    homes = {size: Home(folder / f"entries{size}", options.command) for size in options.entries}
    for size, home in homes.items():
        home.entries.write_text(made_up_entries(size))
        short_drain(home)
    jobs = {
        "python -c pass": bare_python,
        "the first hook after a change": first_hook,
        "the next hook": next_hook,
        "the first recall after a change": first_recall,
        "the next recall": next_recall,
        "lint": lint,
        "drain of 30 calls": short_drain,
    }
    held = [is_in_proportion(f"entries: {title}", job, homes, options.runs) for title, job in jobs.items()]
    return all(held)


def calls(folder, options):
    in_one, in_many = {}, {}
    for size in (500, 5000):
        in_one[size] = Home(folder / f"one{size}", options.command)
        in_one[size].session(size)
        in_many[size] = Home(folder / f"many{size}", options.command)
        for _ in range(size // 100):
            in_many[size].session(100)
    held = [
        is_in_proportion("calls: drain of one session", drain_of_a_copy, in_one, options.runs),
        is_in_proportion("calls: drain of sessions of 100", drain_of_a_copy, in_many, options.runs),
    ]
    return all(held)


def projects(folder, options):
    homes = {size: Home(folder / f"projects{size}", options.command) for size in (10, 100)}
    for size, home in homes.items():
        short_drain(home)
        for number in range(size):
            home.enter(f"project{number}")
            home.session(30)
    return is_in_proportion("projects: drain of 30 calls in each", drain_of_a_copy, homes, options.runs)


def year(folder, options):
    homes = {f"week {weeks}": after_weeks(weeks, options.keep or folder, options) for weeks in (1, 52)}
    for home in homes.values():
        short_drain(home)  # Or the first that is timed would migrate a ledger that another build has left.
    ageing = compare("year: drain of 30 calls", short_drain, homes, 3 * options.runs)
    compare("year: status", status, homes, options.runs)
    for label, home in homes.items():
        facts = json.loads(home.said)
        megabytes = (home.state / "ledger.sqlite").stat().st_size / 1e6
        print(f"{label}: {facts['calls']:,} calls, {facts['lessons']} lessons, a ledger of {megabytes:.0f} MB")
        (home.path / "clock").write_text(str(home.now))
    print(f"a drain after a year takes {ageing:.2f} times one in the first week; the target is {MOST_AGEING}")
    return ageing <= MOST_AGEING and megabytes <= MOST_MEGABYTES


def after_weeks(weeks, folder, options):
    """Each week's sessions go in with one `backfill`, which spares a process for each of them."""
    home = Home(folder / f"{options.year_calls}-calls-a-year-week{weeks}", options.command)
    if (home.path / "clock").exists():
        home.now = float((home.path / "clock").read_text())
        return home
    made = 0
    for week in range(weeks):
        home.now, files = START + week * WEEK, []
        while made < options.year_calls * (week + 1) / 52:
            files.append(home.transcript(A_SESSION))
            made += A_SESSION
        if files:
            home.run("backfill", *files)
            home.run("drain")
        for file in files:
            file.unlink()
    return home


def main():
    def absolute(text):
        return Path(text).resolve()

    parts = {part.__name__: part for part in (entries, calls, projects, year)}
    own = Path(sysconfig.get_path("scripts"), "self-improve-hook")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--command", type=absolute, default=own, help="another build's self-improve-hook")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--entries", type=int, nargs=2, default=[200, 2000])
    parser.add_argument("--year-calls", type=int, default=500_000)
    parser.add_argument("--keep", type=absolute, metavar="FOLDER", help="where to keep the year for the next run")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        missed = [name for name in options.parts or parts if not parts[name](absolute(folder), options)]
    return f"missed: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
