"""Asks git."""

from __future__ import annotations

import subprocess
from pathlib import Path

from self_improve.store.disk import programs
from self_improve.store.problem import Refused


def run(directory: Path, *arguments: str) -> bytes:
    program = programs.find("git")
    if not program:
        raise Refused("git is not on the PATH. Install it, and try again.")
    command = [program, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *arguments]
    try:
        done = subprocess.run(command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"git could not be run in {directory} ({error}). Correct that, and try again.") from None
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise Refused(f"`git {arguments[0]}` failed in {directory} ({cause}). Correct that, and try again.")
    return done.stdout


def ask(directory: Path, *arguments: str) -> bytes | None:
    """None when there is no such thing, no repository, or no git."""
    try:
        return run(directory, *arguments)
    except Refused:
        return None
