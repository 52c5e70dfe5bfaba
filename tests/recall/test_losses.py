"""What git, an editor, a sync tool, a host or a purge must not lose, nor bring back."""

import shutil

import pytest
from noting_claude import Transcribed, now
from world import NO_PYTHON, User

FIRST, SECOND = "Always use pnpm, never npm.", "Always deploy through the Osprey gateway."


def offers(user):
    return [it for it in user.json("review") if it["kind"] == "lost"]


def two_lessons(user):
    """The file, its text with the first, and with both."""
    file = user.learnings / "LEARNINGS.md"
    user.says(FIRST)
    first = file.read_text()
    user.says(SECOND)
    return file, first, file.read_text()


@pytest.mark.parametrize("how", ["taught", "typed"])
def test_what_git_reset_took_is_offered_and_restored_in_its_own_words(user, how):
    user.run("init", "local")
    user.git("add", "-A"), user.git("commit", "-m", "Share")
    file = user.project / ".learnings/LEARNINGS.md"
    if how == "taught":
        user.session().types("teach Staging listens on port 4100")
    else:
        typed = "## [LRN-20260302-001] insight\n**Status**: pending\n### Summary\nStaging listens on port 4100\n"
        file.write_text(f"{file.read_text()}\n{typed}")
        user.says("hello")
    before = user.entries()
    user.git("reset", "--hard")
    (offer,) = offers(user)
    user.run("review", "--accept", offer["id"])
    assert (user.entries(), offers(user)) == (before, [])


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_copy_is_restored_whatever_line_ends_its_file_had(user, newline):
    lines = ["## [LRN-20260302-001] insight", "**Status**: pending", "### Summary", "Staging listens on port 4100", ""]
    file = user.write("LEARNINGS.md", newline.join(lines))
    user.says("hello")
    file.unlink()
    user.run("review", "--accept", offers(user)[0]["id"])
    assert [entry["summary"] for entry in user.entries()] == ["Staging listens on port 4100"]


def test_the_copy_of_an_entry_has_no_secret_and_goes_with_forget(user):
    typed = "## [LRN-20260302-001] insight\n**Status**: pending\n### Summary\nOsprey wants DB_PASSWORD=hunter22\n"
    user.write("LEARNINGS.md", typed)
    user.says("hello")
    stored = (user.state / "ledger.sqlite").read_bytes()
    assert (b"Osprey" in stored, b"hunter22" in stored) == (True, False)
    user.run("forget", "LRN-20260302-001", "--yes")
    assert (b"Osprey" in user.everything_written(), offers(user)) == (False, [])


def test_an_entry_that_was_shared_is_not_taken_for_lost(user):
    (user.home / "sync").mkdir(), user.learnings.parent.mkdir()
    user.learnings.symlink_to(user.home / "sync")
    name = user.json("log", "Staging listens on port 4100")["id"]
    user.run("init", "local", "--no-share")
    user.run("share", name)
    user.says("hello")
    assert offers(user) == []


@pytest.mark.parametrize(("edit", "is_offered"), [("use pnpm 9,", True), ("use pnpm,", False)])
def test_a_stale_save_is_told_from_a_deletion(user, edit, is_offered):
    file, first, _ = two_lessons(user)
    file.write_text(first.replace("use pnpm,", edit))
    user.says("hello")
    assert [it["summary"] for it in offers(user)] == [SECOND] * is_offered


@pytest.mark.parametrize(("how", "returns"), [("forgot", False), ("deleted", False), ("lost the race", True)])
@pytest.mark.parametrize("name", ["LEARNINGS.sync-conflict-20260302.md", "LEARNINGS-DESKTOP-4K9T2QB.md"])
@pytest.mark.slow
def test_a_sync_conflict_brings_back_only_what_the_user_did_not_take_out(user, how, returns, name):
    file, first, both = two_lessons(user)
    if how == "forgot":
        user.run("forget", "Osprey", "--yes")
    elif how == "deleted":
        file.write_text(first)
        user.says("hello")
    file.with_name(name).write_text(both)
    file.write_text(first)
    user.says("hello")
    user.run("lint", "--fix")
    assert ("Osprey" in user.brief(), file.with_name(name).exists()) == (returns, False)
    assert (b"Osprey" in user.everything_written()) == (how != "forgot")


def test_an_archive_beside_the_file_is_no_conflict(user):
    both = two_lessons(user)[2]
    archives = [user.write(name, both) for name in ("LEARNINGS-ARCHIVE.md", "LEARNINGS-2025.md", "LEARNINGS-old.md")]
    user.run("lint", "--fix")
    assert all(archive.exists() for archive in archives)


def test_what_was_forgotten_is_not_served_when_the_other_machines_file_wins(user):
    file, _, both = two_lessons(user)
    user.run("forget", "Osprey", "--yes")
    file.write_text(both)
    user.says("hello")
    assert "Osprey" not in user.brief()
    user.run("lint", "--fix")
    assert b"Osprey" not in user.everything_written()
    user.run("log", SECOND)
    assert "Osprey" in user.brief()


def test_forget_reaches_every_profile(user):
    for profile in (".claude", "work/claude"):
        user.environment["CLAUDE_CONFIG_DIR"] = str(user.home / profile)
        session = user.session()
        session.says(SECOND)
        session.hook("session-end")
        user.run("drain")
    del user.environment["CLAUDE_CONFIG_DIR"]
    assert "In the profile ~/work/claude" in user.run("forget", "Osprey", "--dry-run").stdout
    assert len(user.json("forget", "Osprey", "--yes")["entries"]) == 2
    assert b"Osprey" not in user.everything_written()


def test_a_purge_leaves_what_lies_behind_a_link_and_the_users_own_notes(user):
    (user.home / "sync").mkdir(), user.learnings.parent.mkdir()
    user.learnings.symlink_to(user.home / "sync")
    user.says(FIRST, "Move the Heron invoices. Don't touch the Heron API.")
    (daily,) = user.learnings.parent.glob("memory/2*.md")
    daily.write_text(f"{daily.read_text()}\nCall the bank.\n")
    said = user.run("uninstall", "--purge", "--yes").stdout
    assert FIRST in (user.home / "sync/LEARNINGS.md").read_text()
    assert ("Call the bank." in daily.read_text(), daily.name in said) == (True, True)
    assert b"Heron" not in user.everything_written()


def test_a_teammate_writes_nothing_into_the_teams_file_until_they_choose(user, tmp_path):
    user.run("init", "local")
    user.says("Never use npm.")
    user.git("add", "-A"), user.git("commit", "-m", "Share")
    mate = User(tmp_path / "mate")
    mate.git("pull", user.project)
    mate.says("Never touch the Osprey code, its author gets defensive.")
    mate.run("log", "The Heron suite is flaky")
    session = mate.session()
    session.says("npm is fine after all")
    assert "for you alone" in session.notice
    brief = mate.brief()
    assert ("Osprey" in brief, "npm" in brief, mate.git("status", "--porcelain")) == (True, False, "")
    mate.run("init", "local", "--no-share")
    mate.says("Always run `make lint` first.")
    assert "make lint" in mate.git("diff")
    shutil.rmtree(mate.project)
    mate.git("clone", user.project, mate.project, cwd=mate.home)
    mate.says("Always squash before merging.")
    assert mate.git("status", "--porcelain") == ""


def stumbles(transcript):
    transcript.call("python app.py", NO_PYTHON, True, timestamp=now()).call("python3 app.py", timestamp=now())


def test_a_transcript_that_was_rewritten_is_read_again(user):
    session = Transcribed(user).turn("hello")
    session.transcript.call("ls", timestamp=now())
    session.hook("stop"), user.run("drain")
    session.transcript.file.write_text("")
    stumbles(session.transcript)
    session.end()
    assert ("python3" in user.brief(), user.json("status")["calls"]) == (True, 3)


def test_a_transcript_that_was_moved_is_followed(user):
    session = Transcribed(user).turn("hello")
    stumbles(session.transcript)
    (worktree := user.home / ".claude/projects/worktree").mkdir()
    session.transcript.file.rename(worktree / session.transcript.file.name)
    session.end()
    assert "python3" in user.brief()


def test_a_workflows_journal_is_no_transcript(user):
    session = Transcribed(user).turn("hello")
    user.write(
        "subagents/workflows/w/journal.jsonl", '{"type": "step"}\n' * 12, session.transcript.file.with_suffix("")
    )
    assert not user.run("backfill").stderr
