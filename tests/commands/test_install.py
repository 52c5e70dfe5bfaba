import json
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from world import ROOT, SCRIPT, User

from self_improve.events.event import HOOKS
from self_improve.hosts.claude.install import hooks_for

THEIRS = """{
\t"permissions": {"deny": ["Bash(rm *)"]}, "note": "café",
\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}
}"""


def lines(user):
    hooks = json.loads(user.settings.read_text("utf-8-sig"))["hooks"]
    return {event: groups[-1]["hooks"][0] for event, groups in hooks.items()}


@pytest.mark.parametrize("text", [THEIRS, "\ufeff" + THEIRS.replace("\n", "\r\n")])
def test_install_adds_only_our_hooks_and_uninstall_gives_the_bytes_back(user, text):
    user.write("settings.json", text, user.settings.parent)
    assert "+" in user.run("install", "--dry-run").stdout
    assert user.settings.read_bytes() == text.encode()
    assert not user.state.exists()

    user.run("install")
    once = user.settings.read_bytes()
    old, new = json.loads(THEIRS), json.loads(once)
    assert new | {"hooks": None} == old | {"hooks": None}
    assert new["hooks"]["Stop"][0] == old["hooks"]["Stop"][0]
    assert len(new["hooks"]) == len(HOOKS)
    assert "Already" in user.run("install").stdout
    assert user.settings.read_bytes() == once
    (backup,) = user.settings.parent.glob("*.bak")
    assert backup.read_bytes() == text.encode()

    user.run("uninstall")
    assert user.settings.read_bytes() == text.encode()


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("text", ['{\n  "model": "x",}', "{\n  // mine\n}"])
def test_settings_that_do_not_parse_are_left_alone(user, start, text):
    user.write("settings.json", start + text, user.settings.parent)
    for verb in ("install", "uninstall"):
        assert f"{user.settings}: line 2" in user.run(verb, expect=4).stderr
    assert "line 2" in user.run("doctor", expect=1).stdout
    assert user.settings.read_bytes() == (start + text).encode()


def test_a_symlinked_settings_file_keeps_its_link_and_mode(user):
    real = user.write("claude.json", "{}", user.home / "dotfiles")
    real.chmod(0o600)
    user.settings.parent.mkdir()
    user.settings.symlink_to(real)
    user.run("install")
    assert user.settings.is_symlink()
    assert "self_improve" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_the_line_survives_a_space_and_a_quote_and_never_exits_2(tmp_path):
    user = User(tmp_path / "Ann O'Neil")
    environment = user.home / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    paths = next(environment.glob("lib/*/site-packages")) / "ours.pth"
    paths.write_text("\n".join(path for path in sys.path if path))
    user.command = [str(environment / "bin/python"), *user.command[1:]]
    user.write("self_improve.py", "raise SystemExit(2)", user.project)
    user.run("install")

    def exit_codes():
        options = {"shell": True, "input": b"{}", "cwd": user.project, "env": user.environment, "capture_output": True}
        return {subprocess.run(line["command"], **options).returncode for line in lines(user).values()}

    assert exit_codes() == {0}
    assert "never fired" not in user.run("doctor").stdout
    user.command = [SCRIPT]
    paths.unlink()
    assert exit_codes() == {1}
    assert "No module named" in user.run("doctor", expect=1).stdout
    shutil.rmtree(environment)
    assert exit_codes() == {127}
    assert "no longer exists" in user.run("doctor", expect=1).stdout
    user.run("install")
    assert "No problems" in user.run("doctor").stdout


def test_a_windows_path_survives_the_shell():
    line = hooks_for([r"C:\Users\Ann O'Neil\python.exe", "-I"], False)["Stop"][0]["hooks"][0]["command"]
    assert shlex.split(line) == ["C:/Users/Ann O'Neil/python.exe", "-I", "stop"]


@pytest.mark.parametrize(("version", "has_args"), [("2.1.138", False), ("2.1.139", True)])
@pytest.mark.slow
def test_the_form_without_a_shell_is_used_where_the_host_has_it(user, version, has_args):
    user.write("claude", f"#!/bin/sh\necho {version}\n", user.home / "bin").chmod(0o755)
    user.run("install", PATH=str(user.home / "bin"))
    assert ("args" in lines(user)["Stop"]) == has_args
    user.run("doctor")


@pytest.mark.slow
def test_doctor_finds_missing_and_double_wiring(user):
    assert "No hooks are installed" in user.run("doctor", expect=1).stdout
    user.run("install", "--project")
    assert not user.settings.exists()
    report = user.json("doctor")
    assert [check["message"] for check in report["checks"] if check["subject"] in HOOKS] == [
        "runs; has never fired"
    ] * 9
    assert "also starts" in user.run("install").stderr
    assert "Double wiring" in user.run("doctor", expect=1).stdout
    user.run("uninstall", "--project")
    user.run("stop")
    assert "empty" in user.run("doctor", expect=1).stdout
    user.run("doctor", "--clear")


def test_doctor_does_not_run_a_clones_command(user):
    line = {"type": "command", "command": f"touch {user.home}/ran self_improve.entry"}
    user.write("settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [line]}]}}), user.project / ".claude")
    assert "not run" in user.run("doctor", expect=1).stdout
    assert not (user.home / "ran").exists()


def test_uninstall_lists_what_stays_and_purge_removes_it(user):
    user.run("install")
    user.run("init", "local")
    user.git("add", ".")
    user.run("config", "ask", "false")
    user.session().stumbles().end()
    mine = user.write("notes.txt", "mine")
    listed = user.run("uninstall").stdout
    assert "~/.claude/.learnings/ERRORS.md" in listed
    assert "config.json" in listed
    assert len(user.entries()) == 1
    user.run("uninstall", "--purge", "--yes")
    left = {file for file in user.home.rglob("*") if file.is_file() and user.project not in file.parents}
    assert left == {user.settings, mine}
    assert (user.project / ".learnings/ERRORS.md").exists()


def test_the_examples_and_the_plugin_are_what_install_writes():
    examples = runpy.run_path(str(ROOT / "scripts/write_examples.py"))["examples"]()
    assert {file: file.read_text() for file in examples} == examples
    assert set((ROOT / "settings-examples").glob("*.json")) < set(examples)


def test_the_plugin_runs_the_command_or_says_that_it_is_missing(user):
    user.session().stumbles().end()
    user.command = [str(ROOT / "hooks/launch")]
    assert "pipx install" in json.loads(user.run("session-start", stdin=b"{}").stdout)["systemMessage"]
    assert user.run("pre-tool", stdin=b"{}").stdout == ""
    assert "python3" in user.brief(PATH=f"{Path(SCRIPT).parent}:/usr/bin:/bin")


def test_settings_come_from_the_environment_then_the_project_then_the_user(user):
    user.run("init", "local")
    user.run("config", "brief_bytes", "900")
    assert user.json("config")["brief_bytes"]["value"] == 900
    user.run("config", "--project", "brief_bytes", "500")
    assert "= 500  (~/shop/.learnings/config.json)" in user.run("config", "brief_bytes").stdout
    assert user.json("config", SELF_IMPROVE_BRIEF_BYTES="7")["brief_bytes"]["value"] == 7
    user.run("config", "--project", "--unset", "brief_bytes")
    assert user.json("config")["brief_bytes"]["value"] == 900
    assert "integer" in user.run("config", "brief_bytes", "lots", expect=2).stderr
    assert "no setting" in user.run("config", "colour", "red", expect=2).stderr


def test_a_broken_config_is_reported_and_stops_no_hook(user):
    user.session().stumbles().end()
    user.write("config.json", '{"brief_bytes": -1, "evaluator": "x"}', user.project / ".learnings")
    assert "python3" in user.brief()
    assert "config.json: brief_bytes" in user.run("doctor", expect=1).stdout


def test_a_line_that_the_user_extended_stays(user):
    line = {"type": "command", "command": "self-improve-hook stop; notify-send done"}
    user.write("settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [line]}]}}), user.settings.parent)
    for verb in ("install", "uninstall"):
        assert "by hand" in user.run(verb).stderr
        assert "notify-send" in user.settings.read_text()


def test_a_script_that_purges_must_say_yes_to_delete_the_users_own_notes(user):
    notes = user.write("LEARNINGS.md", "# Learnings\nA note of my own.\n")
    assert "--yes" in user.run("uninstall", "--purge", expect=4).stderr
    assert notes.exists()
    user.run("uninstall", "--purge", "--yes")
    assert not notes.exists()


def test_a_dry_run_of_a_purge_lists_what_would_go_and_deletes_nothing(user):
    user.stumbles(1)
    assert "To be deleted:" in user.run("uninstall", "--purge", "--yes", "--dry-run").stdout
    assert len(user.entries()) == 1


@pytest.mark.parametrize("own_line", ["", "- Ask Ann about the invoices.\n"])
def test_a_purge_takes_the_list_of_what_waits_unless_the_user_has_written_in_it(user, own_line):
    user.run("log", "Never run `kubectl delete`.")
    user.run("reflect")
    file = user.learnings / "OUTSTANDING.md"
    file.write_text(file.read_text() + own_line)
    user.run("uninstall", "--purge", "--yes")
    assert user.learnings.exists() == file.exists() == bool(own_line)
