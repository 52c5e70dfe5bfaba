"""The wired lines under the shells of macOS, where `sh` is bash and a host may start a line with the user's zsh."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from world import NO_PYTHON, User

from self_improve.hosts.claude.install import gate_script


@pytest.fixture
def user(tmp_path):
    return User(tmp_path.resolve() / "Zoë O'Neil")


@pytest.fixture(params=["bash as sh", "zsh", "zsh as sh"])
def shell(request, user):
    """Both behave otherwise under the name `sh`."""
    program = shutil.which("bash") if "bash" in request.param else os.environ.get("SELF_IMPROVE_TEST_ZSH")
    if not program:
        pytest.skip("SELF_IMPROVE_TEST_ZSH names zsh; .ci/run sets it")
    link = user.home / request.param.split()[-1]
    link.symlink_to(program)
    return link


def fire(user, shell, settings, event, **payload):
    """Runs each line of an event. Returns all that they print."""
    sent = {"hook_event_name": event, "session_id": "s1", "cwd": str(user.project), "tool_name": "Bash"} | payload
    printed = ""
    for group in json.loads(settings.read_text())["hooks"][event]:
        for handler in group["hooks"]:
            line = handler["command"]
            if "args" in handler:  # The script's own `sh` is this shell too.
                assert line == gate_script()
                line = shlex.join([str(shell if shell.name == "sh" else "/bin/sh"), line, *handler["args"]])
            options = {"cwd": user.project, "env": user.environment, "capture_output": True, "text": True}
            done = subprocess.run([shell, "-c", line], input=json.dumps(sent), **options)
            assert (done.returncode, done.stderr) == (0, "")
            printed += done.stdout
    return printed


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        (["--host", "claude"], ".claude/settings.json"),
        (["--host", "claude", "--project"], "shop/.claude/settings.json"),
        (["--host", "codex"], ".codex/hooks.json"),
    ],
)
@pytest.mark.slow
def test_the_lines_learn_brief_and_guard(user, shell, flags, file):
    user.write("bin/claude", "#!/bin/sh\necho 2.1.358", user.home).chmod(0o755)
    user.environment["PATH"] += f":{user.home}/bin"
    user.run("install", *flags)
    wired = (user, shell, user.home / file)
    fire(*wired, "UserPromptSubmit", prompt="Never use npm in the café.")
    fire(*wired, "UserPromptSubmit", prompt="Never use yarn.")
    fire(*wired, "PostToolUse", tool_input={"command": "python a.py | tail"}, tool_response=NO_PYTHON, tool_use_id="1")
    fire(*wired, "SessionEnd")
    user.run("drain")
    assert "Never use npm in the caf" in fire(*wired, "SessionStart", session_id="s2", source="startup")
    user.run("guard", next(entry["id"] for entry in user.entries() if "yarn" in entry["summary"]))
    assert '"deny"' in fire(*wired, "PreToolUse", tool_input={"command": "cd 'é d' && yarn add x"})
    assert not fire(*wired, "PreToolUse", tool_input={"command": "ls"})
    assert not user.faults()
