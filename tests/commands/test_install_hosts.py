"""`install`, `doctor` and `uninstall` with several hosts."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from world import powershell_variables

from self_improve.hosts import shell_lines

THEIRS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}


@pytest.mark.slow
def test_install_finds_the_hosts_and_uninstall_gives_their_files_back(user):
    allowing = {"plugins": {"allow": ["telegram"]}, "gateway": {"port": 1}}
    before = {
        user.write("hooks.json", json.dumps(THEIRS), user.home / ".codex"): json.dumps(THEIRS),
        user.write("openclaw.json", json.dumps(allowing), user.home / ".openclaw"): json.dumps(allowing),
    }
    (user.home / ".copilot").mkdir()
    user.run("init", "global")
    user.run("install", "--dry-run")
    assert not (user.home / ".openclaw/extensions").exists()
    assert user.run("install").stdout.count("Installed") == 3
    assert user.run("install").stdout.count("Already") == 3
    assert not user.settings.exists()
    codex, openclaw = (json.loads(file.read_text()) for file in before)
    assert codex["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert openclaw["plugins"]["allow"] == ["telegram", "self-improve-hook"]

    (user.home / ".openclaw/extensions/self-improve-hook/index.js").write_text("// of an older release")
    problems = [check for check in user.json("doctor", expect=1)["checks"] if check["level"] == "problem"]
    assert [(it["host"], it["message"][:10]) for it in problems] == [
        ("openclaw", "The plugin"),
        ("codex", "Unreviewed"),
    ]

    user.run("uninstall", "--host", "copilot")
    assert not list((user.home / ".copilot/hooks").iterdir())
    user.run("uninstall", "--host", "codex", "--purge", expect=2)
    user.run("uninstall")
    assert {file: file.read_text() for file in before} == before
    assert not list((user.home / ".openclaw/extensions").iterdir())


@pytest.mark.parametrize("text", ["{plugins: ", '{"plugins": []}', "{ // mine\n}"])
def test_one_hosts_unusable_settings_stop_no_other(user, text):
    file = user.write("openclaw.json", text, user.home / ".openclaw")
    assert str(file) in user.run("install", "--host", "openclaw", "--host", "claude", expect=4).stderr
    assert file.read_text() == text
    assert user.settings.exists()


def test_a_host_without_such_a_scope_is_a_usage_error(user):
    assert "OpenClaw has no --project" in user.run("install", "--host", "openclaw", "--project", expect=2).stderr


def test_older_scripts_are_replaced_only_when_the_user_agrees(user):
    lines = [
        "bash ~/.claude/scripts/self-improve-hook.sh session-end",
        r"powershell -File C:\Users\me\.claude\scripts\self-improve-hook.ps1 session-end",
        "./skills/self-improvement/scripts/activator.sh",
        "./scripts/activator.sh",
    ]
    handlers = [{"type": "command", "command": line} for line in lines]
    user.write("settings.json", json.dumps({"hooks": {"SessionEnd": [{"hooks": handlers}]}}), user.settings.parent)
    assert "--replace" in user.run("install").stdout
    assert user.settings.read_text().count("activator") == 2
    user.run("install", "--replace")
    theirs, _ = json.loads(user.settings.read_text())["hooks"]["SessionEnd"]
    assert theirs["hooks"] == handlers[-1:]


@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_a_windows_line_is_read_alike_by_bash_and_powershell(tmp_path, shell):
    """With a directory in place of the drive."""
    program = os.environ.get("SELF_IMPROVE_TEST_PWSH") if shell == "pwsh" else shutil.which(shell)
    if not program:
        pytest.skip("SELF_IMPROVE_TEST_PWSH names PowerShell; .ci/run sets it")
    python = tmp_path / "Ann O'Neil (2)" / "python.exe"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    code = "import sys; print(sys.stdin.read(), sys.argv[1])"
    portable = shell_lines.bash_or_powershell([r"C:\Ann O'Neil (2)\python.exe", "-I", "-c", code, "stop"])
    lines = {portable.replace("C:", str(tmp_path)): b"{} stop\n"}
    if shell == "pwsh":
        lines[shell_lines.powershell([str(python), "-c", code, "stop"])] = b"{} stop\n"
        of_codex = shell_lines.cmd_or_powershell([r"C:\Ann O'Neil (2)\python.exe", "-I", "-c", code, "stop"])
        lines[of_codex.replace("C:", str(tmp_path))] = b"{} stop\n"
        lines[shell_lines.powershell(["/gone/python", "stop"])] = b""
    environment = {"HOME": str(tmp_path)} | powershell_variables()
    for line, printed in lines.items():
        done = subprocess.run([program, "-c", line], input=b"{}", env=environment, capture_output=True)
        assert (done.returncode, done.stdout) == (0, printed), done.stderr
