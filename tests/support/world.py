"""A user with a scratch home, and sessions that drive the real command the way Claude Code does."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import uuid
from datetime import date, timedelta
from pathlib import Path

import forks
import pytest
from filelock import FileLock

from self_improve.hosts.claude.wire import EVENTS
from self_improve.hosts.launch import launcher

ROOT = Path(__file__).parents[2]
WINDOWS = sys.platform == "win32"
GIT = shutil.which("git")
SCRIPT = str(Path(sysconfig.get_path("scripts"), "self-improve-hook" + ".exe" * WINDOWS))
NO_PYTHON = "/bin/bash: line 1: python: command not found"
POLICY = (
    "npm : File C:\\Program Files\\nodejs\\npm.ps1 cannot be loaded because running scripts is disabled on this system."
)

IDLE = "SELF_IMPROVE_JUDGE_IDLE_SECONDS"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def home_variables(home):
    """Windows ignores HOME."""
    if not WINDOWS:
        return {"HOME": str(home)}
    folders = {"HOME": "", "USERPROFILE": "", "LOCALAPPDATA": "AppData/Local", "APPDATA": "AppData/Roaming"}
    return {name: str(home / folder) for name, folder in folders.items()}


def powershell_variables():
    """What `pwsh` needs to find .NET, and to stay off the network."""
    of_dotnet = {name: value for name, value in os.environ.items() if name.startswith("DOTNET_")}
    return of_dotnet | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


def system_variables():
    """Enough for Python and git to start, and nothing that leads to an agent."""
    if not WINDOWS:
        return {"PATH": "/usr/bin:/bin", "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8", "TZ": "UTC"}
    kept = {
        name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP") if name in os.environ
    }
    folders = [*([Path(GIT).parent] if GIT else []), Path(kept["SYSTEMROOT"], "System32")]
    # Git for Windows turns core.autocrlf on in its system config.
    return kept | {"PATH": os.pathsep.join(map(str, folders)), "TZ": "UTC", "GIT_CONFIG_NOSYSTEM": "1"}


class User:
    fork_server = None

    def __init__(self, home):
        self.home = home
        self.command = launcher()
        self.environment = home_variables(home) | system_variables()
        self.environment[IDLE] = "300"  # With this set, the judge reads each session as it ends.
        self.project = self.new_project("shop")
        usual = "Library/Application Support" if sys.platform == "darwin" else ".local/state"
        self.state = home / usual / "self-improve-hook"
        self.learnings = home / ".claude/.learnings"
        self.rules = home / ".claude/rules/self-improve.md"
        self.personal_rules = self.project / ".claude/rules/self-improve.local.md"
        self.settings = home / ".claude/settings.json"

    def new_project(self, name):
        project = self.home / name
        project.mkdir(parents=True)
        if GIT:
            self.git("init", "-q", cwd=project)
        else:
            self.write(".git/HEAD", "ref: refs/heads/main\n", project)
        return project

    def git(self, *arguments, cwd=None, expect=0):
        if not GIT:
            pytest.skip("needs git")
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, arguments)]
        options = {"cwd": cwd or self.project, "env": self.environment, "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run(command, **options)
        assert done.returncode == expect, done.stdout + done.stderr
        self.git_said = done.stderr
        return done.stdout

    def run(self, *arguments, stdin=b"", cwd=None, expect=0, **variables):
        words, cwd, environment = list(map(str, arguments)), cwd or self.project, self.environment | variables
        if self.fork_server and self.command == launcher():
            done = forks.run(self.fork_server, words, stdin, cwd, environment)
        else:
            done = subprocess.run([*self.command, *words], input=stdin, cwd=cwd, env=environment, capture_output=True)
        done.stdout, done.stderr = (
            stream.decode(errors="replace").replace(os.linesep, "\n") for stream in (done.stdout, done.stderr)
        )
        assert done.returncode == expect, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def entries(self, **options):
        return self.json("entries", **options)

    def session(self, project=None, **variables):
        return Session(self, project or self.project, variables)

    def brief(self, project=None, **variables):
        return self.session(project, **variables).start()

    def stumbles(self, times, mistake="stumbles", **variables):
        """In so many sessions. Returns the entries."""
        for _ in range(times):
            getattr(self.session(**variables), mistake)().end()
        return self.entries()

    def has_a_rule_for(self, paths):
        """It applied itself. Returns its entry."""
        self.stumbles(2, "needs_runner")
        errors = self.learnings / "ERRORS.md"
        errors.write_bytes(errors.read_bytes().replace(b"- Scope:", f"- Paths: {paths}\n- Scope:".encode()))
        return self.stumbles(1, "needs_runner")[0]

    def fails(self, times, command, error, fix=None):
        """In so many sessions."""
        for _ in range(times):
            session = self.session()
            session.fails(command, error)
            if fix:
                session.works(fix)
            session.end()

    def works_daily(self, first, days):
        """A session on each of so many days, with nothing to learn from."""
        for day in (date.fromisoformat(first) + timedelta(number) for number in range(days)):
            Transcript(self.home / f"daily/{day}.jsonl", self.project, day=str(day)).call("ls")
        self.run("backfill", self.home / "daily", SELF_IMPROVE_NOW=f"{day}T12:00:00Z")

    def says(self, *prompts):
        """Each in a session of its own."""
        for prompt in prompts:
            session = self.session()
            session.says(prompt)
            session.end()

    def write(self, name, text, folder=None):
        file = (folder or self.learnings) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def is_at_rest(self):
        """Every log has been drained, and no drain still runs."""
        sizes = sorted([log.name, log.stat().st_size] for log in self.state.glob("pending/*"))
        if not (self.state / "pending").is_dir():  # The state is somewhere else.
            return False
        try:
            with FileLock(self.state / "writer.lock", timeout=0):
                return json.loads((self.state / "drained").read_text())[1] == sizes
        except (OSError, ValueError):
            return False

    def faults(self):
        file = self.state / "faults.jsonl"
        return file.read_text(encoding="utf-8") if file.exists() else ""

    def everything_written(self):
        files = (file for file in self.home.rglob("*") if file.is_file() and ".git" not in file.parts)
        return b"\n".join(file.read_bytes() for file in files)


class Session:
    def __init__(self, user, project, variables):
        self.user, self.project, self.variables = user, project, variables
        self.id, self.last_call, self.common = str(uuid.uuid4()), "", {}

    def hook(self, hook, **fields):
        """Returns what the model is told."""
        payload = {"hook_event_name": EVENTS[hook], "session_id": self.id, "cwd": str(self.project)}
        stdin = json.dumps(payload | self.common | fields).encode()
        done = self.user.run(hook, stdin=stdin, CLAUDE_PROJECT_DIR=str(self.project), **self.variables)
        assert not done.stderr
        self.notice, self.reply = "", {}
        if not done.stdout:
            return ""
        answer = json.loads(done.stdout)
        self.notice, self.reply = answer.get("systemMessage", ""), answer.get("hookSpecificOutput", {})
        assert self.reply.get("hookEventName", EVENTS[hook]) == EVENTS[hook]
        assert self.reply.get("permissionDecision") != "allow"
        return self.reply.get("additionalContext", "")

    def _call(self, hook, command, **fields):
        self.last_call = f"toolu_{uuid.uuid4().hex}"
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": self.last_call}
        return self.hook(hook, **call | fields)

    def start(self, source="startup"):
        return self.hook("session-start", source=source)

    def says(self, prompt):
        return self.hook("prompt", prompt=prompt)

    def types(self, words=""):
        """Our slash command. Returns what the user is shown."""
        assert not self.says(f"/self-improve {words}".strip())
        return self.notice

    def stops(self):
        """Returns what the user is shown at the end of the turn, or, on a slow machine, at the next prompt."""
        self.hook("stop")
        if not self.notice:
            self.user.run("drain", **self.variables)
            self.says("go on")
        return self.notice

    def fails(self, command, error, **fields):
        return self._call("tool-failure", command, error=f"Exit code 1\n{error}", **fields)

    def works(self, command, output="", **fields):
        return self._call("post-tool", command, tool_response={"stdout": output, "stderr": ""}, **fields)

    def tries(self, command, **fields):
        """Returns why it is refused, or the command that runs."""
        self._call("pre-tool", command, **fields)
        return self.reply.get("permissionDecisionReason") or self.reply.get("updatedInput", {}).get("command", command)

    def stumbles(self):
        self.fails("python app.py", NO_PYTHON)
        self.works("python3 app.py")
        return self

    def needs_runner(self):
        self.fails("pytest tests", "bash: pytest: command not found")
        self.works("uv run pytest tests", "3 passed")
        return self

    def end(self):
        """The drain is for a slow machine, where the hook's own outlives it."""
        self.hook("session-end")
        if not self.user.is_at_rest():
            self.user.run("drain", **self.variables)


class Transcript:
    def __init__(self, file, cwd, session=None, day="2026-03-02"):
        self.file, self.cwd, self.session, self.day = file, cwd, session or file.stem, day
        self.records = 0
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()

    def add(self, role, content, **fields):
        self.records += 1
        when = f"{self.day}T10:{self.records // 60:02}:{self.records % 60:02}Z"
        record = {"type": role, "sessionId": self.session, "cwd": str(self.cwd), "timestamp": when}
        with self.file.open("a") as file:
            file.write(json.dumps(record | {"message": {"role": role, "content": content}} | fields) + "\n")
        return self

    def call(self, command, output="", failed=False, name="Bash", call_id=None, **fields):
        call_id = call_id or f"toolu_{uuid.uuid4().hex}"
        arguments = {"command": command} if isinstance(command, str) else command
        self.add("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}], **fields)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
        return self.add("user", [result], **fields)

    def stumbles(self, **fields):
        return self.call("python app.py", NO_PYTHON, True, **fields).call("python3 app.py", **fields)
