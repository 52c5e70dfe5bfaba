"""The skill that is installed with the hooks."""

import hashlib
import json
import re
import shutil

import pytest
from scripted_hosts import SKIP_REVIEW, equipped, outside, run_session
from world import ROOT

SKILL = ROOT / "hooks/skills/self-improve"
DESCRIPTION = re.search(r"(?m)^description: (.+)$", (SKILL / "SKILL.md").read_text())[1]
HOSTS = ("claude", "codex", "copilot", "openclaw")


def copies(user):
    return sorted(str(file.parents[2].relative_to(user.home)) for file in user.home.rglob("self-improve/SKILL.md"))


def test_it_is_small_and_every_reference_can_be_reached():
    text = (SKILL / "SKILL.md").read_text()
    assert len(DESCRIPTION.encode()) <= 250
    assert len(text.encode()) < 4000
    assert {SKILL / link for link in re.findall(r"\]\((.+?)\)", text)} == set(SKILL.glob("references/*"))


def test_each_host_gets_it_once_and_uninstall_leaves_no_folder(user):
    everywhere = [word for host in HOSTS for word in ("--host", host)]
    assert user.run("install", *everywhere, "--dry-run").stdout.count("Would put the skill") == 4
    assert copies(user) == []
    user.run("install", *everywhere)
    assert copies(user) == [".claude", ".codex", ".copilot", ".openclaw"]
    assert "skill" not in user.run("install", *everywhere).stdout
    user.run("uninstall", "--dry-run")
    user.run("uninstall", "--host", "codex")
    assert copies(user) == [".claude", ".copilot", ".openclaw"]
    user.run("uninstall")
    assert not list(user.home.rglob("skills"))


def test_a_project_gets_its_own_and_codex_never_two(user):
    user.run("install", "--project", "--host", "claude", "--host", "codex", "--host", "copilot")
    assert copies(user) == ["shop/.claude", "shop/.codex", "shop/.github"]
    user.run("install", "--host", "codex")
    assert "from ~/.codex/skills" in user.run("install", "--host", "codex", "--project").stdout
    assert copies(user) == [".codex", "shop/.claude", "shop/.github"]
    user.run("uninstall", "--project")
    assert copies(user) == [".codex"]


@pytest.mark.parametrize("edited", ["SKILL.md", "references/deciding.md"])
def test_an_edited_copy_is_neither_overwritten_nor_deleted(user, edited):
    user.run("install")
    file = user.write(edited, "My own words.\n", user.home / ".claude/skills/self-improve")
    for verb in ("install", "uninstall"):
        assert f"its {edited} was edited" in user.run(verb).stdout
        assert file.read_text() == "My own words.\n"


def test_a_namesake_is_left_alone(user):
    theirs = user.write("SKILL.md", "Theirs.\n", user.home / ".claude/skills/self-improve")
    assert "another skill of that name" in user.run("install").stdout
    user.run("uninstall", "--purge", "--yes")
    assert [(file, file.read_text()) for file in theirs.parent.iterdir()] == [(theirs, "Theirs.\n")]


def test_an_older_copy_is_upgraded_and_the_users_files_beside_it_stay(user):
    folder = user.home / ".claude/skills/self-improve"
    old = {name: user.write(name, "Old.\r\n", folder) for name in ("SKILL.md", "references/gone.md", "../other.md")}
    receipt = {"files": dict.fromkeys(old, hashlib.sha256(b"Old.\n").hexdigest())}
    user.write(".installed.json", json.dumps(receipt), folder)
    mine = user.write("mine.md", "Mine.\n", folder)
    user.run("install")
    assert old["SKILL.md"].read_bytes() == (SKILL / "SKILL.md").read_bytes()
    user.run("uninstall")
    assert sorted(folder.parent.rglob("*")) == [folder.parent / "other.md", folder, mine]


def test_a_projects_link_leads_no_write_and_no_deletion_out_of_it(user):
    (user.project / ".claude").mkdir()
    (user.home / ".claude/skills").mkdir(parents=True)
    (user.project / ".claude/skills").symlink_to(user.home / ".claude/skills")
    assert "leads out of the project" in user.run("install", "--local").stdout
    assert copies(user) == []
    user.run("install")
    user.run("uninstall", "--project")
    assert ".claude" in copies(user)


def test_no_lesson_is_proposed_for_our_own_skill(user):
    user.run("install")
    user.write("SKILL.md", "# Theirs\n", user.home / ".claude/skills/self-test")
    user.fails(3, "python self_improve.py self improve", "bash: python: command not found", "python3 self_improve.py")
    user.run("reflect")
    assert "self-test" in json.dumps(user.json("proposals")) + user.run("history").stdout
    assert "skills/self-improve" not in json.dumps(user.json("proposals")) + user.run("history").stdout


def times_offered(user, host):
    arguments = [SKIP_REVIEW] if host == "codex" else []
    session = run_session(host, user.project, user.environment, "hello", [], *arguments)
    # Codex lists only names and paths for the scripted model, for its own skills too.
    return json.dumps(session.requests[0]).count("self-improve/SKILL.md" if host == "codex" else DESCRIPTION)


@pytest.mark.parametrize("host", [pytest.param(it, marks=pytest.mark.host(it)) for it in HOSTS])
def test_the_real_host_offers_it_once_however_often_it_is_installed(user, host):
    equipped(user, host)
    if host != "openclaw":
        outside(user, *user.command, "install", "--project", *(f"--host={it}" for it in HOSTS[:3]))
        assert times_offered(user, host) == 1
    outside(user, *user.command, "install", *(f"--host={it}" for it in HOSTS))
    assert times_offered(user, host) == 1


@pytest.mark.parametrize("host", [pytest.param(it, marks=pytest.mark.host(it)) for it in HOSTS[:3]])
def test_the_plugin_offers_it_and_install_adds_no_second(user, host):
    equipped(user, host)
    for name in ("hooks", ".claude-plugin"):
        shutil.copytree(ROOT / name, user.home / "market" / name)
    outside(user, host, "plugin", "marketplace", "add", user.home / "market")
    outside(user, host, "plugin", "add" if host == "codex" else "install", "self-improve-hook@self-improve-hook")
    assert times_offered(user, host) == 1
    outside(user, *user.command, "install", "--host", host)
    assert times_offered(user, host) == 1
