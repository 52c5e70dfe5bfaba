"""Kills a command just before each of its commits, renames, links and deletes in turn."""

import shutil
import subprocess
import sys

KILLED = """
import os, signal, sqlite3, sys
left = int(sys.argv.pop())
def step(*_):
    global left
    left -= 1
    if left == 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(lambda event, _: event in ("os.rename", "os.link", "os.remove") and step())
class Connection(sqlite3.Connection):
    def commit(self):
        step()
        super().commit()
connect = sqlite3.connect
sqlite3.connect = lambda *a, **k: connect(*a, **k, factory=Connection)
from self_improve.entry import main
main()
"""


def kill_at_every_write(user, tmp_path, *arguments):
    """Yields after each kill, with the home as that kill left it, and once more after the run that got through."""
    shutil.copytree(user.home, tmp_path / "before")
    for at in range(1, 100):
        shutil.rmtree(user.home)
        shutil.copytree(tmp_path / "before", user.home)
        command = [sys.executable, "-I", "-c", KILLED, *arguments, str(at)]
        code = subprocess.run(command, cwd=user.project, env=user.environment, capture_output=True).returncode
        assert code in (0, -9)
        yield
        if code == 0:
            assert at > 5
            return
    raise AssertionError("it never got through")
