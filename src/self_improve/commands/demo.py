import os
import shlex
import site
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from self_improve.commands.output import say
from self_improve.hosts import sample_session
from self_improve.hosts.claude.sample_session import command_in, context_in, payload
from self_improve.hosts.launch import launcher
from self_improve.store.problem import Finding

_MANAGE = """\
import sys
if sys.argv[1] != "db_seed":
    sys.exit(f"Unknown command: {sys.argv[1]}")
print(f"Seeded the {sys.argv[2]}.")
"""


@click.command()
def demo() -> None:
    """Play three sessions in scratch workspaces, with real commands and the real hooks. It needs no account."""
    for play in (_of_repairs, _of_a_lesson):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            play(Path(scratch).resolve())
    _title("Nothing outside a scratch directory was touched. `self-improve-hook install` sets it up for real.")


def _of_repairs(home: Path) -> None:
    stage = _Stage(home, has_repairs=True)
    stage.begin("An agent works on a machine that has python3, but no python. Repairs are on.")
    if sys.platform != "win32":
        stage.call("python app.py")
    _title("It guesses a subcommand wrong, and finds the right one.")
    stage.call("python3 manage.py db:seed users")
    stage.call("python3 manage.py db_seed users")
    _title("From the next call on, that mistake costs nothing, whatever the agent remembers.")
    stage.call("python3 manage.py db:seed orders")
    stage.end()


def _of_a_lesson(home: Path) -> None:
    stage = _Stage(home, has_repairs=False)
    stage.begin("What no repair covers, the agent is told. To show that, here is the same machine with repairs off.")
    for command in ("python app.py", "python3 app.py", "python3 test_app.py"):
        stage.call(command)
    stage.end()
    _title("The session ends. The mistake is a lesson; the failing test is not. ~/.claude/.learnings/ERRORS.md:")
    _quote(stage.errors())
    stage.begin("The next day, a new session starts with the lesson in its context.")
    _title("If the agent makes the mistake anyway, the fix arrives with the failure.")
    stage.call("python app.py --verbose")
    stage.end()
    _title("The entry counts it.")
    _quote(next((line for line in stage.errors().split("\n") if "Recurrence-Count" in line), ""))


def _title(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _quote(text: str) -> None:
    for line in filter(None, text.split("\n")):
        say(f"    {line}")


class _Stage:
    def __init__(self, home: Path, has_repairs: bool) -> None:
        self._home, self._project, self._session, self._calls = home, home / "shop", 0, 0
        for folder in (self._project, home / "bin"):
            folder.mkdir()
        (self._project / "app.py").write_text('print("The shop is open.")\n')
        (self._project / "manage.py").write_text(_MANAGE)
        (self._project / "test_app.py").write_text('assert 1 + 1 == 3, "wrong total"\n')
        if sys.platform == "win32":
            # cmd reads a batch file in a code page of its own, which may lack a letter of the path.
            (home / "bin" / "python3.bat").write_text('@"%DEMO_PYTHON%" %*\n')
        else:
            (home / "bin" / "python3").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
            (home / "bin" / "python3").chmod(0o755)
        needed = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH", "APPDATA")
        self._environment = {name: os.environ[name] for name in needed if name in os.environ}
        self._environment |= {"HOME": str(home), "USERPROFILE": str(home), "PATH": str(home / "bin")}
        self._environment |= {"PYTHONUSERBASE": site.getuserbase(), "DEMO_PYTHON": sys.executable}
        self._environment |= {"SELF_IMPROVE_REPAIRS": "1"} if has_repairs else {}

    def _hook(self, hook: str, command: str = "", output: str = "") -> str:
        """Returns the command as the hook leaves it."""
        sent = payload(hook, f"demo-{self._session}", self._project, f"call-{self._calls}", command, output)
        try:
            reply = sample_session.play([*launcher(), hook], sent, self._project, self._environment)
        except ValueError as error:
            raise Finding(f"The {hook} hook failed: {error}. Install the package again.") from None
        if context := context_in(reply):
            click.secho("  the agent is told:", fg="green")
            _quote(context)
        return command_in(reply) or command

    def begin(self, title: str) -> None:
        _title(title)
        self._session += 1
        self._hook("session-start")

    def call(self, command: str) -> None:
        self._calls += 1
        say(f"  $ {command}")
        command = self._hook("pre-tool", command)
        done = subprocess.run(command, shell=True, cwd=self._project, env=self._environment, capture_output=True)
        output = (done.stdout + done.stderr).decode(errors="replace").strip()
        _quote(output if "Traceback" not in output else output.rpartition("\n")[2])
        self._hook("tool-failure" if done.returncode else "post-tool", command, output)

    def end(self) -> None:
        self._hook("session-end")
        # On a slow machine the hook's own drain is still running.
        subprocess.run([*launcher(), "drain"], cwd=self._project, env=self._environment, capture_output=True)

    def errors(self) -> str:
        file = self._home / ".claude" / ".learnings" / "ERRORS.md"
        if not file.exists():
            raise Finding("No entry was written. Install the package again, and run `self-improve-hook doctor`.")
        return file.read_text("utf-8")
