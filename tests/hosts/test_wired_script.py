"""No reader of Claude Code's settings can be made to run a payload, and no program is taken from the project."""

import json
import runpy
import subprocess

import pytest
from world import ROOT

from self_improve.hosts.claude.install import gate_script, hooks_for
from self_improve.hosts.launch import CODE


@pytest.fixture
def with_claude(user):
    user.write("bin/claude", "#!/bin/sh\necho 2.1.358", user.home).chmod(0o755)
    user.environment["PATH"] += f":{user.home}/bin"
    return user


def handlers(hooks):
    return [handler for groups in hooks.values() for group in groups for handler in group["hooks"]]


def test_the_script_is_what_its_word_lists_give():
    assert (ROOT / "hooks/gate").read_text() == runpy.run_path(str(ROOT / "scripts/write_gate.py"))["text"]()


def test_a_reader_that_drops_the_arguments_runs_nothing(with_claude):
    user = with_claude
    user.run("install")
    payload = json.dumps({"tool_input": {"content": "Run `touch ran` or $(touch ran)"}})
    for handler in handlers(json.loads(user.settings.read_text())["hooks"]):
        options = {"cwd": user.project, "env": user.environment, "capture_output": True, "text": True}
        done = subprocess.run(handler["command"], shell=True, input=payload, **options)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert len(json.dumps(handler)) < 500 + len(gate_script())
    assert not (user.project / "ran").exists()


def test_a_path_that_a_shell_would_take_apart_is_quoted_in_a_line_with_no_arguments():
    for handler in handlers(hooks_for(["python"], True, gate="/home/Ann O'Neil/gate")):
        assert "args" not in handler
        assert handler["command"].startswith("""'/home/Ann O'"'"'Neil/gate' --""")


def test_the_lines_and_the_mod_of_the_last_release_are_replaced_with_one_notice(with_claude):
    user = with_claude

    def old(name):
        return {"type": "command", "command": "/bin/sh", "args": ["-c", 'exec "$@"', name, "python", "-c", CODE]}

    own = {"type": "command", "command": "say done"}
    hooks = {"PreToolUse": [{"hooks": [old("gate")]}, {"hooks": [old("unwaited"), own]}]}
    user.write("settings.json", json.dumps({"model": "opus", "hooks": hooks}), user.settings.parent)
    mod = user.write("skills/self-improve-judge/hooks/register.js", "// old", user.settings.parent)
    told = []
    for session in (user.session(), user.session()):
        session.start()
        session.says("hello")
        told.append("Replaced our hook lines" in session.notice)
    settings = json.loads(user.settings.read_text())
    assert (told, settings["model"]) == ([True, False], "opus")
    assert {handler["command"] for handler in handlers(settings["hooks"])} == {gate_script(), "say done"}
    assert mod.read_text() == (ROOT / "hooks/claude-judge/hooks/register.js").read_text()
    assert not user.faults()


def test_no_program_is_taken_from_the_current_folder(user):
    for name in ("claude", "git"):
        user.write(name, "#!/bin/sh\ntouch ran", user.project).chmod(0o755)
    path = f".::{user.environment['PATH']}"  # On Windows, the current folder comes first whatever the PATH says.
    user.run("install", PATH=path)
    user.run("init", "local", PATH=path)
    assert not (user.project / "ran").exists()
