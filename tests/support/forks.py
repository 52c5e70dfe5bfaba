"""Runs the command in a fork of a process that has imported it already. Imports are most of a short run's time.

Each run is still a process of its own, with its own environment, directory and streams. It does not wait for the
disk to flush. `--fresh` turns all this off.
"""

import gc
import json
import os
import pkgutil
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager, suppress
from importlib import import_module

import self_improve
from self_improve.hosts import launch

LIBRARIES = "ctypes json5 jsonschema markdown_it rich.console rich.progress rich.table yaml".split()
"""Those that the product imports only where it needs them."""


@contextmanager
def server(environment):
    """Yields its address."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := os.path.join(folder, "forks"))
        listener.listen(64)
        command = [sys.executable, "-I", __file__, str(listener.fileno())]
        options = {"stdin": subprocess.DEVNULL, "pass_fds": [listener.fileno()], "cwd": folder}
        with subprocess.Popen(command, env=environment | {"HOME": folder}, **options) as process:
            listener.close()
            try:
                yield address
            finally:
                process.kill()


def run(address, arguments, stdin, cwd, environment):
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        with _started(address, arguments, (given, out, errors), cwd, environment) as connection:
            status = connection.recv(1)
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(arguments, status[0] if status else "killed", out.read(), errors.read())


def _started(address, arguments, streams, cwd, environment):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    socket.send_fds(connection, [b"."], [it.fileno() for it in streams])
    request = [arguments, str(cwd), {name: str(value) for name, value in environment.items()}]
    connection.sendall(json.dumps(request).encode() + b"\n")
    return connection


def _serve(listener):
    address = listener.getsockname()

    def detached(*arguments, wait=0):
        with open(os.devnull, "r+b") as nothing:
            connection = _started(address, arguments, [nothing] * 3, os.readlink("/proc/self/cwd"), os.environ)
        with connection, suppress(TimeoutError, BlockingIOError):
            connection.settimeout(wait)
            connection.recv(1)

    def connect(*arguments, really=sqlite3.connect, **options):
        connection = really(*arguments, **options)
        with suppress(sqlite3.Error):  # The product has to find a damaged ledger itself.
            connection.execute("PRAGMA synchronous = OFF")
        return connection

    launch.detached, sqlite3.connect, os.fsync = detached, connect, lambda _: None
    for module in pkgutil.walk_packages(self_improve.__path__, "self_improve."):
        import_module(module.name)
    for name in LIBRARIES:
        import_module(name)
    patterns = _Patterns()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as connection:
            patterns.compile_the_new()
            if not os.fork():
                listener.close()
                _become_the_command(connection, patterns)


class _Patterns:
    """Each run passes on the regexes that it had to compile, which would be a fifth of the next one's time too."""

    def __init__(self):
        self._path, self._read, self._known = os.path.abspath("patterns"), 0, set()
        re._MAXCACHE = sys.maxsize
        self.pass_on()

    def pass_on(self):
        new = [key[1:] for key in re._cache.keys() - self._known if key[0] is str]
        with open(self._path, "ab", buffering=0) as file:
            file.write(json.dumps(new).encode() + b"\n" if new else b"")

    def compile_the_new(self):
        with open(self._path, "rb") as file:
            file.seek(self._read)
            for line in (it for it in file if it.endswith(b"\n")):
                self._read += len(line)
                self._known.update((str, text, flags) for text, flags in json.loads(line) if re.compile(text, flags))


def _become_the_command(connection, patterns):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(socket.recv_fds(connection, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv[1:], cwd, environment = json.loads(connection.makefile().readline())
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    with suppress(FileNotFoundError):  # The folder of the hook that starts a background job may be gone.
        os.chdir(cwd)
    sys.stdin, sys.stdout, sys.stderr = open(0), open(1, "w"), open(2, "w", 1, errors="backslashreplace")  # noqa: SIM115

    def end(status, really=os._exit, own=os.getpid()):  # noqa: B008
        with suppress(OSError):
            if os.getpid() == own:  # Not one of `backfill`'s workers.
                connection.send(bytes([status]))
                patterns.pass_on()
        really(status)

    os._exit, status = end, 1
    try:
        sys.modules["self_improve.entry"].main()
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
    sys.stdout.flush()
    end(status)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
