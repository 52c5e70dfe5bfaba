"""After a SIGKILL at any write, the next run ends in the same state as an unbroken one."""

import subprocess

import pytest
from effort import EXHAUSTIVE, SEED
from kills import kill_at_writes
from outcome import differences, outcome
from sample_entries import TODAY, entry
from sample_exports import ODD, exported, logs
from sample_imports import used_them_all
from world import NO_PYTHON, User

LESSON = "LRN-20260530-001"


def drain(user):
    """It amends an entry, adds two, makes a rule, and renders `memory/`."""
    user.run("init", "local")
    first = user.session()
    first.fails("python app.py", NO_PYTHON)
    user.run("drain")
    first.works("python3 app.py")
    first.says("Never commit generated files.")
    first.tries("rm -rf data")
    user.session().stumbles()
    user.session().stumbles().needs_runner()
    return ["drain"]


def apply(user):
    user.write("LEARNINGS.md", entry(LESSON, Scope="project:shop"))
    user.write("CLAUDE.md", "# Shop", user.project)
    return [*TODAY, "promote", LESSON, "--rule", "Pin it", "--target", "CLAUDE.md", "--apply"]


def rollback(user):
    user.run(*apply(user))
    return ["rollback"]


def import_of_other_tools(user):
    used_them_all(user)
    return ["import"]


def import_of_an_export(user):
    other = User(user.home.with_name("other"))
    logs(other, "Deploy on Mondays")
    other.write("ERRORS.md", ODD)
    logs(user, "Prices are in cents")
    return ["import", exported(other)]


def install(user):
    user.write("settings.json", '{"model": "mine"}\n', user.settings.parent)
    return ["install", *(f"--host={host}" for host in ("claude", "codex", "copilot", "openclaw"))]


@pytest.mark.parametrize("story", [drain, apply, rollback, import_of_other_tools, import_of_an_export, install])
def test_the_next_run_ends_in_the_same_state(user, tmp_path, tried, story):
    user.environment["SELF_IMPROVE_NOW"] = "2026-06-01T10:00:00Z"
    arguments, wrong = story(user), {}
    for at in kill_at_writes(user, tmp_path, *arguments, most=None if EXHAUSTIVE else 4, seed=SEED):
        if not at:
            wanted = outcome(user)
            assert not wanted["faults"]
            continue
        options = {"cwd": user.project, "env": user.environment, "capture_output": True, "text": True}
        again = subprocess.run([*user.command, *arguments], stdin=subprocess.DEVNULL, **options)
        is_done_already = story in (apply, rollback) and again.returncode == 4
        assert again.returncode == 0 or is_done_already, f"after kill {at}: {again.stderr}"
        if found := differences(outcome(user), wanted):
            wrong[at] = found
        tried(f"kills of {story.__name__.replace('_', ' ')}")
    assert not wrong, f"{ {at: sorted(it) for at, it in wrong.items()} }\nThe first: {next(iter(wrong.values()))}"
