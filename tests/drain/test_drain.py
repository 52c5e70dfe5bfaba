"""Exactly once, and the user's edits win."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from kills import kill_at_writes
from world import NO_PYTHON, Transcript

from self_improve.store.disk import editors, files


def outcome(user):
    return sorted((entry["summary"], entry["fix"] or "", entry["count"]) for entry in user.entries())


def test_a_drain_killed_at_a_write_ends_in_the_same_state(user, tmp_path):
    """`scripts/faults` kills it at every one."""
    user.run("init", "local")
    first = user.session()
    first.fails("python app.py", NO_PYTHON)
    user.run("drain")
    first.works("python3 app.py")
    first.says("Never commit generated files.")
    user.session().stumbles().needs_runner()
    for _ in kill_at_writes(user, tmp_path, "drain", most=2):
        user.run("drain")
        assert sorted((count, bool(fix)) for _, fix, count in outcome(user)) == [(1, False), (1, True), (2, True)]
        assert not list(user.home.rglob(".drain.lock"))


def test_many_sessions_write_while_drains_run(user):
    def work(_):
        session = user.session()
        with ThreadPoolExecutor(3) as parallel:
            list(
                parallel.map(
                    lambda n: session.fails(f"python {n}.py " + "x" * 1500, NO_PYTHON, tool_use_id=f"t{n}"), range(3)
                )
            )
        user.run("drain", LEARNINGS_LOCK_TRIES="20")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    (entry,) = user.entries()
    assert (entry["count"], entry["sessions"]) == (24, 8)
    assert not user.faults()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tell")
@pytest.mark.parametrize("way", ["in place", "by rename"])
def test_a_save_in_the_instant_before_our_write_is_kept(user, monkeypatch, way):
    file, swap = user.write("ERRORS.md", "old\n"), editors.swap

    def saves_first(*paths):
        monkeypatch.setattr(editors, "swap", swap)
        if way == "by rename":
            user.write("ERRORS.md~", "saved\n").replace(file)
        else:
            emptied = file.open("w")
            threading.Timer(0.2, lambda: (emptied.write("saved\n"), emptied.close())).start()
        return swap(*paths)

    monkeypatch.setattr(editors, "swap", saves_first)
    files.edit(file, lambda text: text + "ours\n")
    assert file.read_text() == "saved\nours\n"


def test_with_a_damaged_record_of_a_pause_nothing_from_before_it_is_learned(user):
    transcript = Transcript(user.home / "old.jsonl", user.project).stumbles()
    user.run("off", SELF_IMPROVE_NOW="2026-03-01T10:00:00Z")
    user.run("on", SELF_IMPROVE_NOW="2026-03-03T10:00:00Z")
    (times,) = user.state.glob("off/*.times")
    times.write_text("?" + times.read_text())
    user.run("backfill", transcript.file)
    assert not user.entries()


def test_a_late_fix_amends_its_entry(user):
    session = user.session()
    session.fails("python app.py", NO_PYTHON)
    user.run("drain")
    (before,) = user.entries()
    assert (before["status"], before["fix"]) == ("pending", None)
    assert user.brief() == ""
    session.works("python3 app.py")
    user.run("drain")
    (after,) = user.entries()
    assert (after["id"], after["status"]) == (before["id"], "resolved")
    assert "python3" in after["fix"]


@pytest.mark.parametrize("workspace", ["global", "local"])
def test_a_late_fix_can_narrow_the_scope(user, workspace):
    user.run("init", workspace)
    session = user.session()
    session.fails("pytest", "bash: pytest: command not found")
    user.run("drain")
    session.works("uv run pytest")
    user.run("drain")
    assert [entry["scope"] for entry in user.entries()] == ["project:shop"]
    assert "uv run pytest" in user.brief()


def test_what_the_user_reworded_stays_and_what_they_deleted_stays_deleted(user):
    user.session().stumbles().end()
    file = user.learnings / "ERRORS.md"
    file.write_text(file.read_text().replace("Use `python3` instead of `python`.", "Type py3, my alias."))
    session = user.session()
    assert "my alias" in session.fails("python app.py", NO_PYTHON)
    session.works("python3.12 app.py")
    session.end()
    assert [(entry["fix"], entry["count"]) for entry in user.entries()] == [("Type py3, my alias.", 2)]
    file.write_text("# Errors\n")
    user.session().stumbles().end()
    assert file.read_text() == "# Errors\n"
    assert user.brief() == ""
    user.session().needs_runner().end()
    user.run("log", "error", "Another")
    assert [entry["count"] for entry in user.entries()] == [1, 1]
    assert user.session().fails("python app.py", NO_PYTHON) == ""


def test_a_crash_in_learning_a_session_again_keeps_its_entries(user):
    session = user.session().stumbles().needs_runner()
    session.end()
    before = user.entries()
    session.works("ls")
    code = (
        "from self_improve.learn import decide; decide.of = None; from self_improve.drain import drain; drain.drain()"
    )
    subprocess.run([sys.executable, "-c", code], env=user.environment, check=True)
    assert len(before) == 2 and user.entries() == before
    assert "nothing was learned from call" in user.faults()


def test_a_new_remote_loses_no_lesson(user):
    user.git("remote", "add", "origin", "https://example.com/old.git")
    user.session().needs_runner().end()
    user.git("remote", "set-url", "origin", "https://example.com/new.git")
    assert "uv run pytest" in user.brief()


def test_a_count_alone_leaves_a_tracked_file_alone(user):
    user.run("init", "local")
    user.session().needs_runner().end()
    user.git("add", ".")
    user.git("commit", "-m", "lessons")
    user.session().needs_runner().end()
    assert user.git("status", "--porcelain") == ""
    assert user.entries()[0]["count"] == 2


def test_hints_outlive_the_ledger(user):
    user.session().stumbles().end()
    shutil.rmtree(user.state)
    session = user.session()
    assert "python3" in session.fails("python other.py", NO_PYTHON)
    session.end()
    assert len(user.entries()) == 1


def test_a_torn_line_costs_only_itself(user):
    session = user.session()
    session.fails("python app.py", NO_PYTHON)
    (log,) = (user.state / "pending").iterdir()
    with log.open("a") as file:
        file.write('\n{"v":1,"kind":"call","time":"noon"}\n{"v":1,"kind":"ca')
    session.works("python3 app.py")
    user.run("drain")
    assert "python3" in user.entries()[0]["fix"]
    assert user.faults().count("damaged") == 2


def test_newer_formats_are_left_alone(user):
    log = user.write("pending/new.jsonl", '{"v":99,"kind":{"a":1}}\n', user.state)
    os.utime(log, (0, 0))
    user.run("drain")
    assert log.exists()
    database = sqlite3.connect(user.state / "ledger.sqlite")
    database.execute("PRAGMA user_version = 99")
    database.close()
    assert "newer" in user.run("drain", expect=4).stderr


def test_old_logs_go_once_they_are_drained(user):
    user.session().stumbles()
    (log,) = (user.state / "pending").iterdir()
    os.utime(log, (0, 0))
    user.run("drain")
    assert not log.exists()
    assert len(user.entries()) == 1


def test_the_older_scripts_lock_is_honoured_until_it_is_stale(user):
    lock = user.write(".drain.lock", "")
    user.session().stumbles()
    assert "Busy" in user.run("drain", expect=3, LEARNINGS_LOCK_TRIES="1").stderr
    user.run("log", "insight", "Waits too", expect=3, LEARNINGS_LOCK_TRIES="1")
    assert user.brief() == ""
    assert lock.exists()
    os.utime(lock, (time.time() - 700,) * 2)
    assert "python3" in user.brief()
    assert not lock.exists()
