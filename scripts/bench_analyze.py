"""Times `analyze` beside a bare JSON parse, shows its memory as the log grows, and counts its false findings.

    python scripts/bench_analyze.py [--lines 100000 1000000] [--seeds 1000]

Run it with the Python that has the package. Times are CPU time. The logs are made up: twelve modules, 5% errors and 10%
warnings, an id in every message. With --seeds it only counts what is found in planted and in shuffled logs.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import datetime, timezone
from pathlib import Path

from self_improve.hosts.launch import launcher

MODULES = "api db auth cache queue mail search billing cart stock media gateway".split()
MESSAGES = {
    "INFO": ("Served /orders/{n} in {n} ms", "Session {id} opened"),
    "WARN": ("Slow query on shard {n} took {n} ms", "Retrying job {id}"),
    "ERROR": ("Connection to 10.0.0.{n}:5432 refused", "Order {id} could not be saved", "No such file /srv/{n}.png"),
}
ONCE_STARTED = """
import sys, time
from self_improve.commands import analyze, cli
start = time.process_time()
cli.cli(["analyze", sys.argv[1], "--json"], standalone_mode=False)
print(time.process_time() - start)
"""


def write(file, lines):
    chance = random.Random(1)
    with file.open("w") as log:
        for at in range(lines):
            level, module = chance.choices(list(MESSAGES), (85, 10, 5))[0], chance.choice(MODULES)
            ids = {"n": chance.randrange(5000), "id": uuid.UUID(int=chance.getrandbits(128))}
            message = chance.choice(MESSAGES[level]).format(**ids)
            when = datetime.fromtimestamp(1_772_445_600 + at / 20, timezone.utc).isoformat(timespec="milliseconds")
            record = {"timestamp": when, "level": level, "message": message, "context": module}
            log.write(
                json.dumps(record) + "\n" if file.suffix == ".jsonl" else f"{when} {level} [{module}] {message}\n"
            )
    return file


def bare_parse(file):
    start = time.process_time()
    with file.open() as log:
        for line in log:
            json.loads(line)
    return time.process_time() - start


def once_started(folder, environment):
    files, runs = [write(folder / name, 10_000) for name in ("small.jsonl", "small.log")], []
    for _ in range(9):
        commands = ([sys.executable, "-c", ONCE_STARTED, file] for file in files)
        spent = [float(subprocess.check_output(command, env=environment).split()[-1]) for command in commands]
        runs.append((*spent, bare_parse(files[0])))
    *medians, bare = map(statistics.median, zip(*runs, strict=True))
    for file, spent in zip(files, medians, strict=True):
        print(f"10,000 lines of {file.suffix:6} once started: {spent * 1000:.0f} ms, {spent / bare:.1f}× json.loads")


def whole_command(folder, lines, environment):
    file = write(folder / "large.jsonl", lines)
    child = subprocess.Popen([*launcher(), "analyze", file, "--json"], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("analyze failed")
    spent, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(f"{lines:,} lines: {spent:.2f} s, {spent / bare_parse(file):.1f}× json.loads, {peak} MB")


def rates(seeds):
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
    import made_up_logs as logs

    cases = {
        "cascade, 10 times in 2,000 lines": logs.with_cascade,
        "regression, 10 errors in 2,000 lines": logs.with_regression,
        "cascade, 4 times in 30 lines": lambda _: logs.sketched("..da.....da......da....da....."),
        "regression, 5 errors in 25 lines": lambda _: logs.sketched("." * 18 + "dd.dd.d"),
        "two modules busy together": logs.busy_together,
    }
    print(f"Of {seeds} logs, those with a cascade / a regression")
    for name, make in cases.items():
        made = [[0, 0], [0, 0]]
        for seed in range(seeds):
            records = make(seed)
            for counts, log in zip(made, (records, logs.shuffled(records, seeds + seed)), strict=True):
                types = {it.type for it in logs.analysed(log).patterns}
                counts[:] = counts[0] + ("cascade" in types), counts[1] + ("regression" in types)
        print(f"{name:38} as made {made[0][0]:4} / {made[0][1]:<4}  shuffled {made[1][0]:4} / {made[1][1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    if options.seeds:
        rates(options.seeds)
        return
    with tempfile.TemporaryDirectory() as folder:
        environment = {"HOME": folder, "PATH": os.defpath}
        once_started(Path(folder), environment)
        for lines in options.lines:
            whole_command(Path(folder), lines, environment)


if __name__ == "__main__":
    main()
