"""The package is upgraded, moved or removed while its lines are wired."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import wired
from wired import Wired
from world import ROOT

from self_improve.events.event import HOOKS

RELEASES = ("ef3d7fc", "d8051eb")


def environment_at(user, folder, source=None):
    """A virtualenv with its own copy of the package, and this one's libraries. The user's command runs from it."""
    if source:
        venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    if source:
        shutil.rmtree(packages / "self_improve", ignore_errors=True)
        shutil.copytree(source / "src/self_improve", packages / "self_improve")
        if (source / "hooks").is_dir():
            shutil.copytree(source / "hooks", packages / "self_improve/plugin/hooks")
        for library in Path(sysconfig.get_path("platlib")).iterdir():
            if not (packages / library.name).exists() and library.suffix != ".pth":
                (packages / library.name).symlink_to(library)
    user.command = [str(folder / "bin/python"), *user.command[1:]]
    return packages


@pytest.mark.parametrize("release", RELEASES)
def test_an_upgrade_under_wired_hooks(user, tmp_path, release):
    archive = subprocess.run(["git", "archive", release], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {release}, and this checkout lacks that history; `git fetch --unshallow` gets it")
    (tmp_path / "earlier").mkdir()
    subprocess.run(["tar", "-x", "-C", tmp_path / "earlier"], input=archive.stdout, check=True)
    environment_at(user, tmp_path / "venv", tmp_path / "earlier")
    wired.install(user)
    user.run("guard", user.stumbles(3)[0]["id"])
    under_way, rules = Wired(user), user.rules.read_text()
    under_way.start()
    under_way.fails("pytest tests", "bash: pytest: command not found")

    environment_at(user, tmp_path / "venv", ROOT)
    under_way.works("uv run pytest tests", "3 passed")
    under_way.end()
    assert sorted((it["count"], bool(it["fix"])) for it in user.entries()) == [(1, True), (3, True)]
    assert user.rules.read_text() == rules
    for _ in ("the old lines", "the new ones"):
        session = Wired(user)
        assert "guard stopped" in session.tries("python app.py")
        assert "uv run" in session.does_everything()[0]
        wired.install(user)
    assert session.hooks != under_way.hooks
    user.run("drain")
    user.run("doctor")
    assert [it["count"] for it in user.entries() if "python3" in (it["fix"] or "")] == [5]


@pytest.mark.parametrize("has_gates", [True, False])
@pytest.mark.parametrize("change", ["moved", "removed"])
def test_a_virtualenv_that_is_gone_blocks_nothing(user, tmp_path, tried, change, has_gates):
    install = wired.install if has_gates else lambda user: user.run("install", "--host", "claude")
    packages = environment_at(user, tmp_path / "venv", ROOT)
    install(user)
    user.run("guard", user.stumbles(1)[0]["id"])
    session = Wired(user)
    if change == "moved":
        (tmp_path / "venv").rename(tmp_path / "elsewhere")
        environment_at(user, tmp_path / "elsewhere")
    else:
        shutil.rmtree(packages / "self_improve")
        user.command[0] = sys.executable
    for hook in HOOKS:
        for line in (line for line in session.lines(hook, "Bash") if Path(line[0]).exists()):
            done = session.start_line(line, {"tool_name": "Bash", "tool_input": {"command": "rm -rf a; python"}})
            # The host shows another exit code to the user, with the cause, and goes on.
            assert (done.returncode != 2, done.stdout) == (True, "")
            tried("lines of a lost virtualenv")
    assert "install` again" in user.run("doctor", expect=1).stdout
    install(user)
    assert "python3" in Wired(user).does_everything()[1]
    user.run("doctor")
