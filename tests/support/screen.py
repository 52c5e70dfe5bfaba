"""A terminal, as a person has it: keys go in, and what stands on the screen comes out."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import scripted_hosts
from scripted_hosts import binary, isolated


class Screen:
    def __init__(self, folder):
        self.folder = Path(folder)

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self.folder / "socket"), *words]
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    @property
    def text(self):
        """With what has scrolled away."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    @property
    def words(self):
        """However a program has wrapped them."""
        return " ".join(self.text.split())

    def has(self, words, times=1, seconds=90):
        deadline = time.monotonic() + seconds
        while self.words.count(words) < times and time.monotonic() < deadline:
            time.sleep(0.1)
        return self.words.count(words) >= times

    def shows(self, words, times=1):
        assert self.has(words, times), f"no {words!r} in:\n{self.text}"
        return self.words

    def presses(self, *keys):
        self.tmux("send-keys", *keys)

    def types(self, line):
        """A program takes an Enter that comes with the text for a part of a paste."""
        before = self.words.count(line)
        self.presses("-l", "--", line)
        self.shows(line, before + 1)
        time.sleep(0.5)
        self.presses("Enter")

    @property
    def requests(self):
        """Those that the scripted model has had."""
        return scripted_hosts.Session(json.loads((self.folder / "requests").read_text()), [], "", "")


@contextmanager
def _opened(user, command_in, width):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path has to be short.
        screen = Screen(folder)
        line = f"{shlex.join(map(str, command_in(screen.folder)))}; echo exit code $?; exec cat"
        screen.tmux("new-session", "-d", "-x", str(width), "-y", "100", "-c", str(user.project), "sh", "-c", line)
        leader = int(screen.tmux("display-message", "-p", "#{pane_pid}"))
        try:
            yield screen
        finally:
            screen.tmux("kill-server")
            _wait_for_the_end_of(leader)


def _wait_for_the_end_of(leader):
    """tmux only sends a signal. Until the programs have acted on it, they write in the folder and in HOME."""
    deadline = time.monotonic() + 10
    while running := _processes_of_the_session(leader):
        for process in running if time.monotonic() > deadline else ():
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        time.sleep(0.05)


def _processes_of_the_session(leader):
    running = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _parent, _group, session = status.read_text().rpartition(")")[2].split()[:4]
            if int(session) == leader and state != "Z":
                running.append(int(status.parent.name))
    return running


def terminal(user, *arguments, width=80):
    """One of our commands."""
    variables = [f"{name}={value}" for name, value in (user.environment | {"TERM": "xterm-256color"}).items()]
    return _opened(user, lambda _: ["env", "-i", *variables, *user.command, *arguments], width)


def host_screen(user, host, script, *arguments, width=110):
    """The real host, interactive, with the scripted model."""

    def command_in(folder):
        environment = user.environment | {"TERM": "xterm-256color"}
        order = {"command": [binary(host), *arguments], "script": script, "environment": environment}
        (folder / "order").write_text(json.dumps(order))
        return isolated([sys.executable, "-E", scripted_hosts.__file__, folder])

    if host == "claude":
        known = {"hasCompletedOnboarding": True, "theme": "dark", "customApiKeyResponses": {"approved": ["dummy"]}}
        known["projects"] = {str(user.project): {"hasTrustDialogAccepted": True}}
        user.write(".claude.json", json.dumps(known), user.home)
    return _opened(user, command_in, width)
