"""Runs a real host against the scripted model, in a network namespace of its own.

The host runs the tools and the hooks for real. What comes back is every request that the model received.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import scripted_model
from filelock import FileLock

URL = f"http://127.0.0.1:{scripted_model.PORT}"
SKIP_REVIEW = "--dangerously-bypass-hook-trust"
_VARIABLES = {
    "SHELL": "/bin/bash",
    "ANTHROPIC_API_KEY": "dummy",
    "ANTHROPIC_BASE_URL": URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "MOCK_KEY": "dummy",
    "COPILOT_OFFLINE": "true",
    "COPILOT_MODEL": "mock",
    "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
    "COPILOT_PROVIDER_API_KEY": "dummy",
}


def binary(host):
    return os.environ.get(f"SELF_IMPROVE_TEST_{host.upper()}", "")


def tool(name, /, **arguments):
    return {"name": name, "input": arguments}


def bash(command, host="claude"):
    return {
        "claude": tool("Bash", command=command),
        "codex": tool("exec_command", cmd=command),
        "copilot": tool("bash", command=command, description="Run a command"),
        "openclaw": tool("exec", command=command),
    }[host]


@dataclass
class Session:
    requests: list
    questions: list
    """The judge's requests, each with its `headers` and `body`."""
    stdout: str
    received: str
    """All that the model's server got."""

    @property
    def id(self):
        return str(json.loads(self.stdout)["session_id"])

    def seen_by_model(self, turn=-1):
        """The system prompt and messages of one request, as JSON text."""
        parts = ("system", "instructions", "messages", "input")
        return json.dumps([self.requests[turn].get(part) for part in parts], ensure_ascii=False)


def isolated(command):
    unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
    return [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]


def equipped(user, *hosts):
    """A machine with these hosts, and with python3 but no python, whatever this one has."""
    folder = user.home / "bin"
    folder.mkdir()
    own = {host: binary(host) for host in hosts} | {"python3": os.path.realpath(sys.executable)}
    own |= {"node": binary("node") or shutil.which("node")} if "openclaw" in hosts else {}
    absent = ("python", "self-improve", "claude", "codex", "copilot", "openclaw")
    usual = {program.name: program for program in Path("/usr/bin").iterdir() if not program.name.startswith(absent)}
    for name, program in (usual | own).items():
        (folder / name).symlink_to(program)
    user.environment["PATH"] = str(folder)
    user.write(".bash_profile", f"PATH={folder}\n", user.home)  # Some hosts start a login shell.
    user.write("app.py", 'print("open")', user.project)
    user.write("test_app.py", "assert 1 == 2", user.project)
    return user


def outside(user, *command, expect=0):
    """A command that may start a host, but needs no model."""
    environment = user.environment | {"PATH": user.environment["PATH"] + ":/usr/sbin:/sbin"}
    done = subprocess.run(isolated(command), cwd=user.project, env=environment, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


def configure_openclaw(home, workspace, **more):
    path = Path(home, ".openclaw", "openclaw.json")
    config = json.loads(path.read_text()) if path.exists() else {}
    model = {"id": "mock", "name": "mock", "contextWindow": 200_000, "maxTokens": 4096}
    provider = {"baseUrl": f"{URL}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [model]}
    config["models"] = {"providers": {"mock": provider}}
    config["logging"] = {"file": str(Path(home, "openclaw.log"))}  # The default is outside HOME.
    defaults = config.setdefault("agents", {}).setdefault("defaults", {})
    defaults.update(model={"primary": "mock/mock"}, workspace=str(workspace), skipBootstrap=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config | more, indent=2))


def run_session(host, project, environment, prompt, script, *arguments, sandbox="danger-full-access", **judging):
    """One headless session. `arguments` can resume one; `prompt` can be `/compact`; `sandbox` is Codex's."""
    if host == "claude":
        words = ["-p", prompt, "--output-format", "json", *arguments, "--permission-mode", "default"]
        words += ["--allowedTools", "Bash,Read,Edit,Write,Grep,Glob,Agent,Skill"]
    elif host == "codex":
        provider = f'{{name="mock", base_url="{URL}/v1", wire_api="responses", env_key="MOCK_KEY"}}'
        words = ["exec", "--skip-git-repo-check", "--sandbox", sandbox, "--model", "mock"]
        words += ["-c", "model_provider=mock", "-c", f"model_providers.mock={provider}", *arguments, prompt]
    elif host == "copilot":
        words = ["-p", prompt, "--allow-all-tools", "--allow-all-paths", *arguments]
    else:
        configure_openclaw(environment["HOME"], project)
        words = ["agent", "--local", "--session-id", str(uuid.uuid4()), "--message", prompt, *arguments]
    return run_command([binary(host), *words], project, environment, script, **judging)


def run_command(command, project, environment, script, plan=(), until=None):
    """Any command, with the scripted model in its environment. That stays up `until` a file has a text."""
    order = {"command": command, "script": script, "environment": dict(environment), "plan": plan, "until": until}
    done = subprocess.run(
        isolated([sys.executable, "-E", __file__]),
        input=json.dumps(order, default=str),
        cwd=project,
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return Session(**json.loads(done.stdout))


def _inside_the_namespace(command, script, environment, plan, until):
    requests, questions = scripted_model.play(script, plan, received := [])
    environment = _VARIABLES | environment
    if "CLAUDE_CODE_OAUTH_TOKEN" in environment:
        environment["ANTHROPIC_API_KEY"] = ""
    environment = {name: value for name, value in environment.items() if value}
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stdout + done.stderr
    deadline = time.monotonic() + 150
    while until and time.monotonic() < deadline:
        if os.path.exists(until[0]) and until[1] in Path(until[0]).read_text():
            break
        time.sleep(0.2)
    for lock in Path(environment["HOME"]).glob(".local/state/self-improve-hook/writer.lock"):
        with FileLock(lock, timeout=60):  # The next session would not wait for this one's drain.
            pass
    results = {"requests": requests, "questions": questions, "stdout": done.stdout}
    print(json.dumps(results | {"received": "\n".join(received)}))


def _on_a_screen(folder):
    """See `screen.host_screen`."""
    order = json.loads((folder / "order").read_text())
    requests, _ = scripted_model.play(order["script"])
    host = subprocess.Popen(order["command"], env=order["environment"] | _VARIABLES)
    while host.poll() is None:
        (folder / "new").write_text(json.dumps(list(requests)))
        (folder / "new").replace(folder / "requests")
        time.sleep(0.1)


if __name__ == "__main__":
    if sys.argv[1:]:
        _on_a_screen(Path(sys.argv[1]))
    else:
        _inside_the_namespace(**json.load(sys.stdin))
