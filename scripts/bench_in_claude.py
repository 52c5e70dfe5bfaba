"""Times 100 ordinary calls in the real Claude Code: with no hooks, with ours, and with one plain Python hook.

    python scripts/bench_in_claude.py CLAUDE [--rounds 9] [--calls 100] [--sh system bash] [--command PATH]
                                      [--python PATH] [--repairs 30]

CLAUDE is the program in the npm package `@anthropic-ai/claude-code-<platform>`. The model is scripted, and answers at
once. The plain hook runs after each call, and only starts Python and parses its input. The sessions take turns, since a
shared machine changes speed. Wall time ends when the host does; CPU time is that of every process, detached ones too.

Each session has a scratch home, a dummy key, and namespaces of its own, so this needs Linux. Only inside them is bash
mounted over `sh`. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import random
import resource
import shlex
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
import venv
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))

import scripted_hosts
import scripted_model
from bench_scale import made_up_entries
from scripted_hosts import bash, tool
from world import SCRIPT, Transcript, User

TARGETS = {"wall": 0.35, "CPU": 0.65}
"""What we add, as a share of what the plain hook adds."""
SETUPS = NO_HOOKS, OURS, PLAIN = "no hooks", "ours", "plain hook"
ENTRIES = 200
YESTERDAY = time.gmtime(time.time() - 86_400)
MODULE = "".join(f"def price_{number}(count):\n    return count * {number}\n\n\n" for number in range(60))
VARIABLES = {
    "SHELL": "/bin/bash",
    "ANTHROPIC_API_KEY": "dummy",
    "ANTHROPIC_BASE_URL": scripted_hosts.URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}


def ten_calls(folder):
    """Makes the files that they need. None of the calls fails."""
    folder.mkdir(parents=True)
    cart, order, tax = files = [folder / name for name in ("cart.py", "order.py", "tax.py")]
    for file in files:
        file.write_text(MODULE)
    return [
        bash(f"ls {folder}"),
        tool("Read", file_path=str(cart)),
        bash(f"grep -rn price_1 {folder} | head -20"),
        tool("Read", file_path=str(order)),
        tool("Edit", file_path=str(cart), old_string="def price_7(", new_string="def discount("),
        tool("Read", file_path=str(tax)),
        tool("Edit", file_path=str(order), old_string="def price_8(", new_string="def shipping("),
        tool("Write", file_path=str(folder / "refund.py"), content=MODULE),
        bash(f"wc -l {cart} {order}"),
        bash("git status --short"),
    ]


def fresh_calls(project, count):
    shutil.rmtree(project / "src", ignore_errors=True)
    calls = []
    while len(calls) < count:
        calls += ten_calls(project / "src" / f"part{len(calls)}")
    return calls[:count]


def learn_repairs(user, count):
    """From one session, in which each mistake fails and is fixed. A third of them are about files."""
    history = Transcript(user.home / "history/earlier.jsonl", user.project, day=time.strftime("%Y-%m-%d", YESTERDAY))
    for number in range(count):
        name = "".join(random.Random(number).choices(string.ascii_lowercase, k=6))
        if number % 3:
            history.call(f"tool{name} db:{name} now", f"Unknown command: db:{name}", failed=True)
            history.call(f"tool{name} db_{name} now")
        else:
            right = user.write(f"{name}.yaml", "", user.project)
            history.call({"file_path": f"{name}.yml"}, "File does not exist.", True, name="Read")
            history.call({"file_path": right.name}, name="Read")
    if count:
        user.run("backfill", history.file)
        learned = [repair for repair in user.json("repairs") if repair["id"] != repair["kind"]]
        assert len(learned) == count, f"{len(learned)} of {count} repairs are in force"


def user_with(setup, home, options):
    user = scripted_hosts.equipped(User(home), "claude")
    user.command = [options.command]
    if setup == OURS:
        user.write("LEARNINGS.md", made_up_entries(ENTRIES))
        consent = ["--repairs"] if options.repairs else []
        scripted_hosts.outside(user, options.command, "install", "--host", "claude", *consent)
        learn_repairs(user, options.repairs)
    elif setup == PLAIN:
        venv.create(home / "venv", symlinks=True)  # Empty, since another package's `.pth` file would slow Python down.
        python = options.python or str(home / "venv/bin/python")
        line = shlex.join([python, "-c", "import json, sys; json.load(sys.stdin)"])
        hooks = {"PostToolUse": [{"matcher": "*", "hooks": [{"type": "command", "command": line}]}]}
        user.write(user.settings.name, json.dumps({"hooks": hooks}), user.settings.parent)
    return user


def session(user, shell, count):
    """Returns its seconds, by the names in TARGETS."""
    namespaces = ["unshare", "--net", "--mount", "--propagation=private", "--pid", "--kill-child", "--mount-proc"]
    if os.geteuid():
        namespaces.append("--map-root-user")
    order = {"claude": scripted_hosts.binary("claude"), "shell": shell, "environment": user.environment | VARIABLES}
    order["calls"] = fresh_calls(user.project, count)
    done = subprocess.run(
        [*namespaces, sys.executable, "-E", os.path.abspath(__file__), "--inside"],
        input=json.dumps(order),
        cwd=user.project,
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
        stdout=subprocess.PIPE,
        text=True,
        timeout=600,
        check=True,
    )
    return json.loads(done.stdout)


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def inside_the_namespaces(claude, shell, environment, calls):
    """As their first process, this one inherits every detached process, and so can count its time."""
    if os.getpid() != 1:
        sys.exit("--inside is for this script's own use")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    if shell == "bash":
        subprocess.run(["mount", "--no-mtab", "--bind", shutil.which("bash"), "/bin/sh"], check=True)
        subprocess.run(["/bin/sh", "-c", '[ "$BASH_VERSION" ]'], check=True)
    requests, _ = scripted_model.play(calls)
    command = [claude, "-p", "Add a discount to the cart.", "--permission-mode", "default"]
    command += ["--allowedTools", "Bash,Read,Edit,Write"]

    cpu_before, start = children_cpu(), time.perf_counter()
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    wall = time.perf_counter() - start
    with suppress(ChildProcessError):
        while True:
            os.wait()

    assert len(requests) == len(calls) + 1, f"the model was asked {len(requests)} times for {len(calls)} calls"
    assert '"is_error": true' not in json.dumps(requests[-1]["messages"]), "a call failed"
    print(json.dumps({"wall": wall, "CPU": children_cpu() - cpu_before}))


def measure(folder, options):
    """Returns each session's seconds, by shell and setup."""
    users = {setup: user_with(setup, folder / f"home{at}", options) for at, setup in enumerate(SETUPS)}
    for user in users.values():  # The host sets its home up in the first session.
        session(user, "system", 1)
    times = defaultdict(list)
    for number in range(options.rounds):
        first = number % len(SETUPS)
        for shell in options.sh:
            for setup in SETUPS[first:] + SETUPS[:first]:
                times[shell, setup].append(session(users[setup], shell, options.calls))
        print(f"round {number + 1} of {options.rounds}", file=sys.stderr)

    # Hooks that fail, or that lose calls, would be quick for the wrong reason.
    assert not users[OURS].faults(), users[OURS].faults()
    made = 1 + 2 * options.repairs + options.rounds * len(options.sh) * options.calls
    recorded = users[OURS].json("status")["calls"]
    assert recorded == made, f"{recorded} of {made} calls were recorded"
    return times


def report(times, shell, clock):
    """Returns whether the target is met."""
    medians = {}
    for setup in SETUPS:
        seconds = [one[clock] for one in times[shell, setup]]
        medians[setup] = statistics.median(seconds)
        print(f"  {clock:5}{setup:12}{medians[setup]:6.2f} s, from {min(seconds):.2f} to {max(seconds):.2f}")
    ours, plain = medians[OURS] - medians[NO_HOOKS], medians[PLAIN] - medians[NO_HOOKS]
    if plain <= 0:
        print(f"  {clock:5}the plain hook added nothing, so the machine is too busy to tell")
        return False
    print(f"  {clock:5}we add {ours / plain:.2f} of what the plain hook adds; the target is under {TARGETS[clock]}")
    return ours / plain < TARGETS[clock]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("claude", type=os.path.abspath)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--calls", type=int, default=100)
    parser.add_argument("--repairs", type=int, default=0, help="turn repairs on, with so many learned ones in force")
    parser.add_argument("--sh", nargs="+", choices=["system", "bash"], default=["system", "bash"])
    parser.add_argument("--command", type=os.path.abspath, default=SCRIPT, help="another build's self-improve-hook")
    parser.add_argument("--python", type=os.path.abspath, help="for the plain hook; by default an empty virtualenv's")
    options = parser.parse_args()
    if not os.path.isfile(options.claude):
        parser.error(f"{options.claude} is no file")
    os.environ["SELF_IMPROVE_TEST_CLAUDE"] = options.claude
    with tempfile.TemporaryDirectory() as folder:
        times = measure(Path(folder).resolve(), options)
    missed = []
    for shell in options.sh:
        name = "bash" if shell == "bash" else Path("/bin/sh").resolve().name
        print(f"sh is {name}: medians of {options.rounds} sessions of {options.calls} calls")
        for clock in TARGETS:
            if not report(times, shell, clock):
                missed.append(f"{clock} with {name}")
    return f"missed: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    if sys.argv[1:] == ["--inside"]:
        inside_the_namespaces(**json.load(sys.stdin))
    else:
        sys.exit(main())
