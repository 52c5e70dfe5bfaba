"""A full disk, a read-only home, stale locks, a clock that jumps, and dotfiles that are links."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import wired
from check_kills import LESSON, apply
from effort import EXHAUSTIVE
from outcome import users_files
from wired import Wired
from world import NO_PYTHON, eventually

_PAGE = 4096


@pytest.fixture
def small_disk(user, tmp_path):
    """A user whose home is a tmpfs. Only processes that enter its mount namespace see it."""
    disk = tmp_path.resolve() / "disk"
    disk.mkdir()
    if not all(map(shutil.which, ("unshare", "nsenter"))):
        pytest.skip("a small disk needs unshare and nsenter, from util-linux")
    script = 'mount -t tmpfs -o size=4m small "$0" && echo mounted && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script, disk], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no mount namespace, so it has no small disk")
        home = Path(f"/proc/{holder.pid}/root{disk}/home")
        shutil.copytree(user.home, home)
        vars(user).update(
            {name: home / it.relative_to(user.home) for name, it in vars(user).items() if isinstance(it, Path)}
        )
        user.environment["HOME"] = str(disk / "home")
        inside = [
            "nsenter",
            f"--target={holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
            "env",
            "-C",
            f"{disk}/home/shop",
        ]
        user.command = [*inside, *user.command]
        yield user, lambda: Wired(user, inside, CLAUDE_PROJECT_DIR=f"{disk}/home/shop")


def fill(user, but_pages):
    filler = user.home.parent / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(16 * _PAGE))
    os.truncate(filler, filler.stat().st_size - but_pages * _PAGE)
    return filler


@pytest.mark.parametrize("pages", [0, 1, 2, 3, 5, 8, 12, 16, 24] if EXHAUSTIVE else [0])
def test_a_full_disk(small_disk, tried, pages):
    user, session = small_disk
    wired.install(user)
    session().stumbles().end()
    session().needs_runner()
    before = users_files(user)
    filler = fill(user, pages)
    for verb in (["drain"], ["log", "insight", "x" * 9000], ["install", "--host", "codex"]):
        done = subprocess.run([*user.command, *verb], env=user.environment, capture_output=True, text=True)
        assert done.returncode in ((0, 4) if pages else (4,)), done.stderr
        assert not done.returncode or ("/home/" in done.stderr and "Traceback" not in done.stderr), done.stderr
    brief, hint = session().does_everything()
    assert "python3" in brief
    assert "python3" in hint
    filler.unlink()
    user.run("drain")
    fixes = [it["fix"] or "" for it in user.entries()]
    assert [sum(word in fix for fix in fixes) for word in ("python3", "uv run")] == [1, 1]
    after = users_files(user)
    assert after[".claude/settings.json"] == before[".claude/settings.json"]
    assert not [name for name in after if name.endswith((".new", ".lock"))]
    tried("full disks")


def test_a_write_that_is_cut_short_is_reported_and_costs_only_itself(user):
    session = user.session()
    session.fails("python app.py", NO_PYTHON)
    (log,) = user.state.glob("pending/*")
    usual = user.command  # With -B, or Python would cut its own bytecode files short too.
    user.command = ["prlimit", f"--fsize={log.stat().st_size + 40}", usual[0], "-B", *usual[1:]]
    session.works("ls")
    user.command = usual
    assert "cannot be written" in user.faults()
    session.works("python3 app.py")
    user.run("drain")
    assert "python3" in user.entries()[0]["fix"]


def without_roots_rights():
    if os.geteuid():
        return []
    if not shutil.which("setpriv"):
        pytest.skip("as root, this needs setpriv from util-linux")
    return [shutil.which("setpriv"), "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]


@pytest.mark.parametrize("has_learned", [True, False])
def test_a_read_only_home(user, has_learned):
    before = without_roots_rights()
    wired.install(user)
    user.stumbles(has_learned)
    user.command, files = [*before, *user.command], users_files(user)
    subprocess.run(["chmod", "-R", "a-w", user.home], check=True)
    try:
        assert ["python3" in it for it in Wired(user, before).does_everything()] == [has_learned] * 2
        for verb in (["drain"], ["log", "insight", "Mine"], ["uninstall"], ["off"]):
            assert str(user.home) in user.run(*verb, expect=4).stderr
    finally:
        subprocess.run(["chmod", "-R", "u+w", user.home], check=True)
    assert users_files(user) == files


@pytest.mark.parametrize("harm", ["unreadable", "a directory"])
def test_a_marker_that_a_gate_cannot_read(user, harm):
    before = without_roots_rights()
    wired.install(user)
    (entry,) = user.stumbles(1)
    user.run("guard", entry["id"])
    marker = user.state / "guarded"
    if harm == "unreadable":
        marker.chmod(0)
    else:
        marker.unlink()
        marker.mkdir()
    assert "guard stopped" in Wired(user, before).tries("python app.py")
    assert not user.faults()


@pytest.mark.parametrize(("mark", "age"), [("self-improve-hook\n", 0), ("", 700), ("123\n", 700), ("", -86400)])
def test_a_stale_lock(user, mark, age):
    """One from the future was made before the clock was put back."""
    lock = user.write(".drain.lock", mark)
    os.utime(lock, (time.time() - age,) * 2)
    user.session().stumbles()
    user.run("drain", LEARNINGS_LOCK_TRIES="1")
    assert len(user.entries()) == 1
    assert not lock.exists()


def test_the_lock_of_a_writer_that_was_killed(user):
    user.session().stumbles()
    code = "from self_improve.store.disk import locks\nwith locks.writer(): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=user.environment, **pipes) as holder:
        holder.stdout.readline()
        user.run("drain", expect=3, LEARNINGS_LOCK_TRIES="1")
        holder.kill()
    assert "python3" in user.brief()


@pytest.mark.parametrize("year", [1971, 2025, 2027, 2100] if EXHAUSTIVE else [1971, 2100])
def test_a_clock_that_jumps_and_comes_back(user, tried, year):
    wired.install(user)
    usual, jumped = ({"SELF_IMPROVE_NOW": f"{it}-06-01T10:00:00Z"} for it in (2026, year))
    Wired(user, **usual).stumbles().end()
    session = Wired(user, **usual)
    session.start()
    session.variables = jumped
    session.does_everything()
    user.run("drain", **jumped)
    assert "python3" in Wired(user, **usual).does_everything()[1]
    user.run("drain", **usual)
    assert [it["count"] for it in user.entries(**usual) if "python3" in (it["fix"] or "")] == [3]
    assert not user.faults()
    tried("jumps of the clock")


@pytest.mark.parametrize("days", [-400, 400])
def test_a_log_whose_age_jumps_is_still_drained(user, days):
    user.session().stumbles()
    for file in user.state.rglob("*"):
        os.utime(file, (time.time() + days * 86400,) * 2)
    assert "python3" in user.brief()
    assert eventually(user.is_at_rest)


def linked(user, link, text, mode, folder):
    real = user.write(link.name, text, folder)
    real.chmod(mode)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(os.path.relpath(real, link.parent))
    return real


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_links_and_modes_survive(user, mode):
    promote, dotfiles = apply(user), user.home / "dotfiles"
    links = [user.settings, user.project / "CLAUDE.md", user.learnings / "LEARNINGS.md"]
    texts = [json.dumps({"model": "mine"}), "# Shop\n", links[2].read_text()]
    folders = [dotfiles, user.project / "docs", dotfiles]
    reals = [linked(user, link, text, mode, folder) for link, text, folder in zip(links, texts, folders, strict=True)]
    for steps, has_changed in (([["install"], promote], True), ([["uninstall"], ["rollback"]], False)):
        for step in steps:
            user.run(*step)
        assert [(link.resolve(), link.stat().st_mode & 0o777) for link in links] == [(real, mode) for real in reals]
        assert [real.read_text() != text for real, text in zip(reals[:2], texts, strict=False)] == [has_changed] * 2
        assert [it["status"] == "promoted" for it in user.entries() if it["id"] == LESSON] == [has_changed]
