"""Installed outside the checkout, in each way that the README names, it runs the story."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from world import NO_PYTHON, ROOT, User

pytestmark = pytest.mark.packaging


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    author = User(tmp_path_factory.mktemp("author"))
    for name in ("src", "hooks", ".claude-plugin"):
        shutil.copytree(ROOT / name, author.project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, author.project)
    author.git("add", ".")
    author.git("commit", "-m", "release")
    subprocess.run([sys.executable, "-m", "build", "-o", author.home / "dist", author.project], check=True)
    return {"wheel": str(next(author.home.glob("dist/*.whl"))), "git": f"git+file://{author.project}"}


def test_the_wheel_ships_the_plugin(sources):
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert wheel.getinfo("self_improve/plugin/hooks/launch").external_attr >> 16 & 0o100


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", [["pipx", "install"], ["uv", "tool", "install"]], ids=["pipx", "uv"])
def test_the_story_after_an_install(user, sources, installer, source):
    command = [sys.executable, "-m", *installer, "--python", sys.executable, sources[source]]
    subprocess.run(command, env=os.environ | {"HOME": str(user.home)}, cwd=user.home, check=True)
    user.command = [str(user.home / ".local/bin/self-improve-hook")]
    user.run("install")
    assert str(user.home) in json.loads(user.settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    user.session().stumbles().end()
    session = user.session()
    assert "python3" in session.start()
    assert "python3" in session.fails("python app.py", NO_PYTHON)
    assert "No problems" in user.run("doctor").stdout
