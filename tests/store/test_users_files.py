"""The user's files stay theirs, and ours stay private."""

import sys

import pytest

from self_improve.store.entries.entry import RETIRED, known_status

ENTRY = """### LRN-20260101-001
**Status**: resolved
**Context**: styles
**Content**: Sort the selectors.
**Action**: Sort them.
**Source**: user
**Scope**: project:shop
**Verified**: 2026-01-01
"""
PROMOTE = ("promote", "LRN-20260101-001", "--rule", "Sort the selectors", "--apply")
EVERY_DAY = "/memory/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md"
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")


def seen_by_git(user, folder=None):
    return user.git("status", "--short", "-uall", cwd=folder)


def test_notes_go_elsewhere_when_the_user_keeps_daily_notes(user):
    user.run("init", "local")
    user.write("memory/2024-05-01.md", "Went hiking.\n", user.project)
    user.says("Let's use Heron for the queue instead of cron.")
    assert [it.name for it in (user.project / "memory").iterdir()] == ["2024-05-01.md"]
    assert "2024-05-01" in seen_by_git(user)
    assert "Heron" in (user.home / ".claude/memory/SESSION-STATE.md").read_text(encoding="utf-8")


def test_the_pattern_for_every_day_gives_way_to_our_own_files(user):
    user.run("init", "local")
    user.write(".git/info/exclude", f"*.swp\r\n{EVERY_DAY}\r\n/memory/2024-05-03.md\r\n", user.project)
    user.write("memory/2024-05-01.md", "Went hiking.\n", user.project)
    user.write("memory/2024-05-02.md", "# Daily Notes — 2024-05-02\n\n## Decisions\n- 10:00 — Heron\n", user.project)
    user.write("memory/2024-05-03.md", "Hidden by me.\n", user.project)
    user.says("Let's use Heron for the queue instead of cron.")
    assert [line for line in seen_by_git(user).splitlines() if "memory" in line] == ["?? memory/2024-05-01.md"]
    assert (user.project / ".git/info/exclude").read_bytes().startswith(b"*.swp\r\n/memory/2024-05-03.md\r\n")


def test_a_submodules_notes_and_personal_rules_are_not_for_git(user):
    library = user.new_project("library")
    user.git("commit", "--allow-empty", "-m", "start", cwd=library)
    user.git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    user.project /= "lib"
    user.run("init", "local")
    user.says("Always sort the selectors.", "Let's use Heron for the queue instead of cron.")
    user.stumbles(3, "needs_runner")
    user.run("reflect")
    assert (user.project / "memory/SESSION-STATE.md").exists() and list(user.project.glob(".claude/rules/*.local.md"))
    assert "memory/" not in seen_by_git(user) and ".claude" not in seen_by_git(user)


@posix
def test_files_with_prompts_are_private(user):
    user.run("init", "local")
    user.says("Let's use Heron for the queue instead of cron.")
    assert {it.stat().st_mode & 0o777 for it in (user.project / "memory").iterdir()} == {0o600}


def test_a_held_lock_stops_promote_and_unpromote_before_the_rule_changes(user):
    user.write(".learnings/LEARNINGS.md", ENTRY, user.project)
    rules, lock = user.project / "CLAUDE.md", user.write(".learnings/.drain.lock", "", user.project)
    user.run(*PROMOTE, "--target", "CLAUDE.md", expect=3, LEARNINGS_LOCK_TRIES="1")
    assert not rules.exists()
    lock.unlink()
    user.run(*PROMOTE, "--target", "CLAUDE.md")
    lock.touch()
    user.run("unpromote", "LRN-20260101-001", expect=3, LEARNINGS_LOCK_TRIES="1")
    assert "Sort the selectors" in rules.read_text()


def test_a_rule_in_a_file_for_all_paths_names_its_own(user):
    user.write(".learnings/LEARNINGS.md", ENTRY + "**Paths**: web/**, *.css\n", user.project)
    user.run(*PROMOTE, "--target", "AGENTS.md")
    assert "- Only for `web/**`, `*.css`: Sort the selectors" in (user.project / "AGENTS.md").read_text()


@pytest.mark.parametrize(
    "written", ["Retired", "❌ wrong", "Won’t fix", "~~resolved~~", "no longer true", "已过时", "resolved → invalid"]
)
def test_words_that_strike_an_entry_out(written):
    assert known_status(written) in RETIRED


def test_a_struck_out_status_gives_way_to_the_one_after_it():
    assert known_status("~~pending~~ fixed") == "resolved"


def test_one_unreadable_file_leaves_the_rest_of_the_brief(user):
    user.write(".learnings/LEARNINGS.md", ENTRY, user.project)
    (user.project / ".learnings/ERRORS.md").mkdir()
    assert "Sort the selectors" in user.brief()
    assert "ERRORS.md" in user.run("doctor", expect=1).stdout


@pytest.mark.parametrize(("said", "typed"), [("’", "'"), ("'", "’")])
def test_forget_takes_either_apostrophe(user, said, typed):
    user.says(f"Never touch Heron{said}s payroll.")
    user.run("forget", f"Heron{typed}s payroll", "--yes")
    assert b"Heron" not in user.everything_written()


def test_half_a_profiles_name_does_not_move_the_state(user):
    user.stumbles(1)
    (user.state / "profile").write_text(str(user.home)[:-2])
    assert [it["count"] for it in user.stumbles(1)] == [2]
    assert not (user.state / "profiles").exists()
