"""Runs a host's own program for one question, away from any project, and with our hooks off."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from self_improve.hosts import table
from self_improve.judge.question import NoAnswer, Unfinished


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run(
    command: list[str], stdin: str, folder: Path, seconds: int, **variables: str
) -> subprocess.CompletedProcess[str]:
    """A variable with no value is taken out of the program's environment."""
    program = table.named(command[0]).installer().program()
    if not program:
        raise NoAnswer(f"`{command[0]}` is not on the PATH")
    of_a_session = {name for host in table.every() for name in (host.shell_variable, host.project_variable)}
    unset = of_a_session | {name for name, value in variables.items() if not value}
    environment = {name: value for name, value in (dict(os.environ) | variables).items() if name not in unset}
    pipe = subprocess.PIPE
    child = subprocess.Popen(
        [program, *command[1:]],
        cwd=folder,
        env=environment | {"SELF_IMPROVE_OFF": "1"},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )
    try:
        output, errors = child.communicate(stdin, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise Unfinished(f"`{command[0]}` did not answer within {seconds} s") from None
    finally:
        _end(child)
    return subprocess.CompletedProcess(command, child.returncode, output, errors)


def failure(done: subprocess.CompletedProcess[str]) -> NoAnswer:
    return NoAnswer(f"`{done.args[0]}` exited {done.returncode}: {(done.stderr or done.stdout).strip()[-200:]}")


def _end(child: subprocess.Popen[str]) -> None:
    if child.returncode is None:
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
