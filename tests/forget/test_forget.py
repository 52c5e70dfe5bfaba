"""What is forgotten is in no file of ours, and stays away."""

import os
import pty
import subprocess

import pytest
from world import NO_PYTHON, Transcript

from self_improve.events import codec

WORD = "Always deploy through the Bluebird gateway."
OTHER = "Never commit generated files."


def holders(user, word="bluebird"):
    found = (file for file in user.home.rglob("*") if file.is_file() and ".git" not in file.parts)
    return [str(file.relative_to(user.home)) for file in found if word.encode() in file.read_bytes().lower()]


def summaries(user):
    return [entry["summary"] for entry in user.entries()]


def make_rule(user, entry_id, rule):
    user.run("promote", entry_id, "--target", "CLAUDE.md", "--rule", rule, "--apply")


def test_the_text_leaves_every_file_and_the_rest_stays(user):
    user.says(WORD, OTHER)
    first, second = (entry["id"] for entry in user.entries())
    make_rule(user, first, "Deploy through Bluebird")
    make_rule(user, second, "Commit nothing generated")
    blog = user.new_project("blog")
    user.run("init", "local", cwd=blog)
    user.run("log", "insight", "BLUEBIRD is slow on Mondays", cwd=blog)
    user.run("log", "insight", "Posts are in content/", "--context", "Asked by bluebird ops", cwd=blog)
    daily = user.write("memory/2026-01-01.md", "# Day\n- met Bluebird\n- had lunch\n\nOn bluebird, later.\n", blog)
    user.write("repaired/old-LEARNINGS.md", (user.learnings / "LEARNINGS.md").read_text(), user.state)
    user.write("faults.jsonl", '{"message":"bluebird is down"}\n', user.state)
    user.brief()
    undrained = user.session()
    undrained.fails("curl bluebird.internal", "curl: (6) Could not resolve host")
    undrained.stumbles()

    before = user.everything_written()
    assert first in user.run("forget", "bluebird", "--dry-run").stdout
    assert "--yes" in user.run("forget", "bluebird", expect=4).stderr
    assert user.everything_written() == before

    user.run("forget", "bluebird", "--yes")
    assert holders(user) == []
    assert daily.read_text().startswith("# Day\n- had lunch\n\nOn […], later.\n")
    assert "Posts are in content/" in user.brief(blog)
    assert "Commit nothing generated" in (user.project / "CLAUDE.md").read_text()
    undrained.end()
    assert len(summaries(user)) == 2
    user.run("rollback")
    user.run("rollback", expect=4)
    assert holders(user) == []
    assert not user.faults().strip()


@pytest.mark.parametrize("text", ['Zürich "Süd" zebra', "蓝鸟网关 zebra", r"C:\zebra\new"])
def test_escaped_text_is_found_and_kept_out(user, tmp_path, text):
    session = user.session()
    session.fails(f"deploy {text}", "boom")
    session.fails(f"post {codec.dumps(text)}", "boom")
    session.end()
    assert "ledger.sqlite" in " ".join(holders(user, "zebra"))
    user.run("forget", text.upper(), "--yes")
    old = Transcript(tmp_path / "old/one.jsonl", user.project).call(f"post {codec.dumps(text)}", "boom", True)
    user.run("backfill", old.file)
    assert holders(user, "zebra") == []


def test_backfill_and_import_do_not_bring_it_back_but_the_user_can(user, tmp_path):
    Transcript(tmp_path / "old/one.jsonl", user.project).add("user", WORD).add("user", OTHER)
    user.run("backfill", tmp_path / "old")
    user.write("memory/2026-01-01.md", "- met Bluebird\n- had lunch\n", user.learnings.parent)
    user.run("export", tmp_path / "all.zip")
    user.run("export", "--instincts", tmp_path / "all.yaml")
    user.run("forget", "Bluebird", "--yes")
    Transcript(tmp_path / "old/two.jsonl", user.project, day="2026-04-04").add(
        "user", "Never restart bluebird by hand."
    )
    user.run("backfill", tmp_path / "old")
    assert "forget" in user.run("import", tmp_path / "all.zip", tmp_path / "all.yaml").stdout
    assert (holders(user), summaries(user)) == ([], [OTHER])
    user.says(WORD)
    assert WORD in summaries(user)


def test_an_id_takes_its_events_rule_and_guard_along(user, tmp_path):
    (entry,) = user.stumbles(3)
    user.says(OTHER)
    user.run("guard", entry["id"])
    user.run("export", tmp_path / "all.json")
    assert "python3" in user.rules.read_text()
    assert user.session().tries("python x.py") != "python x.py"
    assert user.json("forget", entry["id"], "--yes")["guards"]
    assert holders(user, "python3") == holders(user, "command not found") == []
    assert user.session().tries("python x.py") == "python x.py"
    user.run("backfill", Transcript(tmp_path / "old/one.jsonl", user.project).stumbles().file)
    user.run("import", tmp_path / "all.json")
    assert summaries(user) == [OTHER]


def test_an_id_spares_another_projects_entry_with_the_same_words(user):
    blog = user.new_project("blog")
    user.says(WORD)
    session = user.session(blog)
    session.says(WORD)
    session.end()
    mine, theirs = user.entries()
    assert theirs["id"] in user.run("forget", mine["id"], "--yes").stdout
    user.run("drain")
    assert [(it["id"], it["count"]) for it in user.entries()] == [(theirs["id"], 1)]
    user.run("forget", theirs["id"], "--yes")
    assert holders(user) == []


def test_a_lesson_that_only_shared_a_call_with_the_text_stays(user):
    session = user.session()
    session.fails("python bluebird.py", NO_PYTHON)
    session.works("python3 bluebird.py")
    session.end()
    user.run("forget", "bluebird", "--yes")
    assert holders(user) == []
    assert "python3" in user.brief()
    assert len(user.stumbles(1)) == 1


def test_the_users_own_lines_are_named_and_left(user):
    user.says(WORD)
    own = user.write("CLAUDE.md", "Bluebird is ours.\n", user.project)
    assert "CLAUDE.md: in lines that are not ours" in user.run("forget", "bluebird", "--yes").stdout
    assert own.read_text() == "Bluebird is ours.\n"


def test_a_file_that_cannot_be_changed_is_named_and_a_second_run_finishes(ordinary_user):
    user = ordinary_user
    user.says(WORD)
    (entry,) = user.entries()
    (user.learnings / "LEARNINGS.md").chmod(0o444)
    assert "LEARNINGS.md is read-only" in user.run("forget", entry["id"], "--yes", expect=4).stderr
    (user.learnings / "LEARNINGS.md").chmod(0o644)
    user.run("forget", entry["id"], "--yes")
    assert holders(user) == []


@pytest.mark.parametrize("text", ["", "a", "Status", "resolved", "LRN-20200101-001"])
def test_what_names_nothing_or_everything_is_refused(user, text):
    user.says(WORD)
    user.run("forget", text, "--yes", expect=2)
    assert summaries(user) == [WORD]


@pytest.mark.parametrize(("answer", "left"), [(b"n\n", [WORD]), (b"y\n", [])])
def test_it_asks_at_a_terminal(user, answer, left):
    user.says(WORD)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    options = {"cwd": user.project, "env": user.environment, "capture_output": True}
    assert b"for good?" in subprocess.run([*user.command, "forget", "bluebird"], stdin=terminal, **options).stdout
    os.close(keyboard)
    os.close(terminal)
    assert summaries(user) == left


def test_a_part_of_an_id_is_not_taken_for_a_text(user):
    user.says(WORD, OTHER)
    assert "part of the id" in user.run("forget", "001", "--yes", expect=2).stderr
    assert summaries(user) == [WORD, OTHER]


def test_an_entry_does_not_come_back_from_what_an_open_session_has_seen(user):
    (entry,) = user.stumbles(1)
    session = user.session().stumbles()
    user.run("forget", entry["id"], "--yes")
    session.end()
    assert user.entries() == []


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_the_id_of_what_was_forgotten_goes_to_no_other_lesson(user, is_by_hand):
    user.environment["SELF_IMPROVE_NOW"] = "2026-03-04T10:00:00Z"
    if is_by_hand:
        user.write("LEARNINGS.md", "## [LRN-20260304-001] insight\n**Status**: resolved\n### Summary\nUse Bluebird\n")
    else:
        user.says("Always deploy through the Bluebird gateway.")
    user.run("forget", "LRN-20260304-001", "--yes")
    user.says("Always use pnpm, never npm.")
    user.run("log", "insight", "Staging listens on port 4100")
    assert [entry["id"] for entry in user.entries()] == ["LRN-20260304-002", "LRN-20260304-003"]
