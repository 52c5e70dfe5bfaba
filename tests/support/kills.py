"""Kills a command at its writes, syncs, renames, links, deletes and ledger commits, one after another."""

import random
import shutil
import subprocess
import sys

KILLED = """
import builtins, io, os, signal, sqlite3, sys
at, steps, write, sync, opened = int(sys.argv.pop()), 0, os.write, os.fsync, io.open
def step(last_act=lambda: None):
    global steps
    steps += 1
    if steps == at:
        last_act()
        os.kill(os.getpid(), signal.SIGKILL)
def torn(descriptor, data):
    if data:
        step()
        step(lambda: write(descriptor, data[: len(data) // 2]))
class Writer(io.BufferedWriter):
    def write(self, data):
        torn(self.fileno(), data)
        return super().write(data)
def watched(*a, **k):
    file = opened(*a, **k)
    return Writer(file.detach()) if type(file) is io.BufferedWriter else file
io.open = builtins.open = watched
os.write = lambda descriptor, data: torn(descriptor, data) or write(descriptor, data)
os.fsync = lambda descriptor: step() or sync(descriptor) or step()
def audit(event, arguments):
    if event in ("os.rename", "os.link") or (event == "os.remove" and os.path.lexists(arguments[0])):
        step()
sys.addaudithook(audit)
class Connection(sqlite3.Connection):
    def commit(self):
        if self.in_transaction:
            step()
        super().commit()
connect = sqlite3.connect
sqlite3.connect = lambda *a, **k: connect(*a, **k, factory=Connection)
from self_improve.entry import main
try:
    main()
finally:
    print(steps, file=sys.stderr)
"""


def kill_at_writes(user, tmp_path, *arguments, most=None, seed=0):
    """Yields 0 after an unbroken run, then the number of each kill, with the home as that run left it.

    A write is killed twice: before it, and half way through. `most` takes a seeded sample of the kills.
    """

    def run(at):
        command = [sys.executable, "-IB", "-c", KILLED, *map(str, arguments), str(at)]
        options = {"cwd": user.project, "env": user.environment, "stdin": subprocess.DEVNULL}
        return subprocess.run(command, capture_output=True, **options)

    shutil.copytree(user.home, tmp_path / "before", symlinks=True)
    unbroken = run(0)
    assert unbroken.returncode == 0, unbroken.stderr
    steps = int(unbroken.stderr.split()[-1])
    assert steps > 1
    yield 0
    for at in sorted(random.Random(seed).sample(range(1, steps + 1), min(most or steps, steps))):
        shutil.rmtree(user.home)
        shutil.copytree(tmp_path / "before", user.home, symlinks=True)
        assert run(at).returncode == -9, f"it got past step {at} of {steps}"
        yield at
