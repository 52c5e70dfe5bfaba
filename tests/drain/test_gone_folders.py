"""Worktrees that were deleted and folders that were renamed, and where their lessons go."""

import json
import re
import shutil
import uuid

import pytest
from world import Transcript

SHOP = "git@example.com:ann/shop.git"
ADVICE = "Always run the Heron checks before you finish."
CONDUCTOR = "conductor/workspaces/shop"


def pushed(remote="example.com:ann/shop.git"):
    return "git push -u origin cart", f"To {remote}\n * [new branch]      cart -> cart"


def worked_in(user, folder, *calls, says=ADVICE):
    """A session that no hook saw, which teaches one failure and one piece of advice."""
    cwd = user.home / folder
    file = user.home / ".claude/projects" / re.sub(r"\W", "-", str(cwd)) / f"{uuid.uuid4()}.jsonl"
    day = f"2026-03-{len(list(user.home.glob('.claude/projects/*/*'))) + 1:02}"
    transcript = Transcript(file, cwd, day=day).add("user", says)
    transcript.call("pytest tests", "bash: pytest: command not found", True).call("uv run pytest tests", "3 passed")
    for call in calls:
        transcript.call(*call)
    return transcript


def repository(user, name, remote):
    """One that has had a session, so that `backfill` knows of it."""
    folder = user.new_project(name)
    user.git("remote", "add", "origin", remote, cwd=folder)
    Transcript(user.home / f".claude/projects/{uuid.uuid4()}/{uuid.uuid4()}.jsonl", folder).call("ls")
    return folder


def active(user):
    return [entry for entry in user.entries() if entry["status"] != "superseded"]


@pytest.fixture
def shop(user):
    user.git("remote", "add", "origin", SHOP)
    return user


@pytest.mark.parametrize(
    "call",
    [
        pushed(),
        pushed("https://example.com/ann/shop.git"),
        ("git push", f"remote: This repository moved. Please use the new location:\nremote:   {SHOP}"),
        ("gh pr create --fill", "https://example.com/ann/shop/pull/7"),
        ("git remote -v", f"origin\t{SHOP} (fetch)\norigin\t{SHOP} (push)"),
        ("git checkout main", "fatal: 'main' is already used by worktree at 'SHOP'", True),
        ("git add .", "fatal: Unable to create 'SHOP/.git/worktrees/cart/index.lock': File exists.", True),
        ("git worktree list", "SHOP  1a2b3c4 [main]\n/elsewhere  1a2b3c4 [cart]"),
    ],
)
def test_what_git_said_there_places_a_gone_folder(shop, call):
    namesake = repository(shop, "other/shop", "git@example.com:bob/shop.git")
    worked_in(shop, "trees/cart", (call[0], call[1].replace("SHOP", str(shop.project)), *call[2:]))
    assert "Placed in ~/shop: the sessions of 1 gone folder." in shop.run("backfill").stdout
    assert "Heron" in shop.brief() and "uv run" in shop.brief() and not shop.brief(namesake)


@pytest.mark.parametrize(("subject", "is_placed"), [("Add the cart", True), ("Something else", False)])
def test_a_commit_that_was_made_there_counts_with_its_subject(user, subject, is_placed):
    made = user.git("commit", "--allow-empty", "-m", "Add the cart").replace("Add the cart", subject)
    worked_in(user, "trees/cart", ("git commit -m x", "[cart 0000000] Lost"), ("git commit -m y", made))
    user.run("backfill")
    assert ("Heron" in user.brief()) == is_placed


def test_git_still_lists_a_worktree_that_was_deleted_without_it(user):
    user.git("commit", "--allow-empty", "-m", "Start")
    user.git("worktree", "add", user.home / "trees/cart")
    worked_in(user, "trees/cart")
    shutil.rmtree(user.home / "trees")
    user.run("backfill")
    assert "Heron" in user.brief()


@pytest.mark.parametrize(
    "call",
    [
        ("ls", ""),
        ("cat NOTES.md", pushed()[1]),
        ("git show HEAD:NOTES.md", pushed()[1]),
        ("cd ../../library && git push", pushed()[1]),
        ("git -C vendor/shop push", pushed()[1]),
        ("gh pr view 7", "https://example.com/ann/shop/pull/7"),
        ("gh pr create --repo ann/shop", "https://example.com/ann/shop/pull/7"),
    ],
)
def test_a_name_or_a_strangers_text_places_nothing(shop, call):
    worked_in(shop, f"{CONDUCTOR}/shop", call)
    told = f"Left under ~/{CONDUCTOR}/shop, which is gone: 2 lessons."
    assert told in shop.run("backfill", "--dry-run").stdout
    assert told in shop.run("backfill").stdout and told in shop.run("status").stdout
    assert not shop.brief()


def test_two_clones_of_one_starter_stay_apart_when_one_is_gone(shop):
    made = shop.git("commit", "--allow-empty", "-m", "Start")
    origin = "git remote -v", f"origin\t{SHOP} (push)"
    worked_in(shop, "second", ("git log --oneline", shop.git("log", "--oneline")))
    worked_in(shop, "third", origin)
    worked_in(shop, "third", pushed("example.com:ann/third.git"))
    worked_in(shop, "starter", ("git commit -m Start", made), pushed("example.com:ann/starter.git"))
    assert shop.json("backfill")["placed"] == {}


def test_evidence_that_fits_two_clones_places_nothing(shop):
    repository(shop, "copy", SHOP)
    worked_in(shop, "trees/cart", pushed())
    assert shop.json("backfill")["placed"] == {}


@pytest.mark.parametrize(("parent", "placed"), [(CONDUCTOR, 3), (".cursor/worktrees/shop", 1), ("trees", 1)])
def test_a_sibling_vouches_only_in_a_folder_that_holds_one_repository(shop, parent, placed):
    worked_in(shop, f"{parent}/oslo", pushed())
    worked_in(shop, f"{parent}/rome")
    worked_in(shop, f"{parent}/lima")
    assert len(shop.json("backfill")["placed"]) == placed
    assert [entry["count"] for entry in active(shop) if entry["scope"] == "project:shop"] == [placed, placed]


def test_no_sibling_vouches_once_that_folder_has_served_two_repositories(shop):
    worked_in(shop, f"{CONDUCTOR}/oslo", pushed())
    worked_in(shop, f"{CONDUCTOR}/rome", pushed("example.com:bob/shop.git"))
    worked_in(shop, f"{CONDUCTOR}/lima")
    assert list(shop.json("backfill")["placed"]) == [str(shop.home / CONDUCTOR / "oslo")]


def test_worktrees_inside_a_checkout_are_its_own_but_not_those_in_the_home_folder(user):
    worked_in(user, "shop/.conductor/oslo")
    worked_in(user, ".worktrees/cart")
    assert list(user.json("backfill")["unplaced"]) == [str(user.home / ".worktrees/cart")]
    assert "Heron" in user.brief()


@pytest.mark.parametrize("where", [(), ("--glob", "~/trees/*")])
def test_nothing_is_learned_if_either_side_is_off(shop, where):
    worked_in(shop, "trees/cart", pushed())
    shop.run("off", *where)
    assert shop.json("backfill")["skipped_files"] == 1
    assert not shop.json("status")["calls"]


def test_the_time_that_the_repository_was_off_is_not_learned_from(shop):
    shop.run("off", SELF_IMPROVE_NOW="2026-02-01T00:00:00Z")
    shop.run("on", SELF_IMPROVE_NOW="2026-04-01T00:00:00Z")
    worked_in(shop, "trees/cart", pushed())
    assert shop.json("backfill")["events"] == 0


def test_what_was_learned_while_the_repository_was_off_is_not_brought_in(user):
    user.run("off", SELF_IMPROVE_NOW="2026-02-01T00:00:00Z")
    user.run("on", SELF_IMPROVE_NOW="2026-04-01T00:00:00Z")
    worked_in(user, "trees/cart", pushed())
    user.run("backfill")
    user.git("remote", "add", "origin", SHOP)
    assert user.json("backfill")["unplaced"] and not user.brief()


def test_a_folder_with_the_judge_off_waits_for_a_move_and_takes_that_along(shop):
    tree = shop.new_project("trees/cart")
    shop.run("init", "local", cwd=tree)
    shop.run("config", "--project", "judge", "off", cwd=tree)
    shutil.rmtree(tree)
    worked_in(shop, "trees/cart", pushed())
    assert shop.json("backfill")["placed"] == {}
    assert "The judge was off there" in shop.run("move", tree).stdout
    assert "Heron" in shop.brief() and "as the project had it" in shop.run("config").stdout


def test_the_judge_reads_the_words_of_a_placed_folder_only_as_its_repositorys(shop):
    worked_in(shop, "trees/cart", pushed(), says="The Plover suite is slow, as ever.")
    shop.run("backfill")
    other = shop.new_project("other")
    assert "Plover" not in shop.run("judge", "--questions", cwd=other).stdout
    assert "Plover" in shop.run("judge", "--questions").stdout


def test_backfill_moves_what_an_earlier_one_left_and_makes_one_lesson_of_each(user):
    for city in ("oslo", "rome", "lima"):
        worked_in(user, f"trees/{city}", pushed())
    assert len(user.json("backfill")["unplaced"]) == 3
    assert "and 2 other gone folders: 6 lessons." in user.run("status").stdout
    user.git("remote", "add", "origin", SHOP)
    assert user.json("backfill", "--dry-run")["unplaced"] == {} and len(active(user)) == 6
    user.run("backfill")
    assert [(entry["scope"], entry["count"]) for entry in user.entries()] == [("project:shop", 3)] * 2
    assert "gone" not in user.run("status").stdout and user.brief().count("Heron") == 1


def test_move_joins_repeats_and_keeps_what_differs_or_was_reworded(user):
    user.says(ADVICE)
    user.stumbles(1, "needs_runner")
    worked_in(user, "trees/oslo")
    worked_in(user, "trees/rome", says="Never edit the Plover files.")
    worked_in(user, "trees/lima")
    user.run("backfill")
    file = user.learnings / "ERRORS.md"
    own, oslo, rome, lima = re.split(r"(?m)^(?=## \[)", file.read_text())[1:]
    reworded = lima.replace("uv run", "uv run --frozen")
    file.write_text(f"# Errors\n\n{own}{oslo}{rome.replace('medium', 'high')}{reworded}")
    assert "--below" in user.run("move", user.home, expect=2).stderr
    assert len(user.json("move", "--below", "~/trees")["moved"]) == 3
    left = active(user)
    assert {entry["scope"] for entry in left} == {"project:shop"}
    assert [entry["count"] for entry in left if "Heron" in entry["summary"]] == [3]
    assert len(left) == 4 and "Plover" in json.dumps(left) and "--frozen" in json.dumps(left)
    assert "No lesson is left" in user.run("move").stdout


def test_the_copy_that_the_user_kept_is_the_one_that_stays(user):
    for city in ("oslo", "rome", "lima"):
        worked_in(user, f"trees/{city}")
    user.run("backfill")
    file = user.learnings / "ERRORS.md"
    title, *copies = re.split(r"(?m)^(?=## \[)", file.read_text())
    file.write_text(title + copies[1])
    user.run("move", "--below", "~/trees")
    assert "uv run" in user.brief() and [entry["count"] for entry in active(user)] == [3, 3]


def test_status_names_a_renamed_folder_without_git_and_the_command_that_moves_it(user):
    user.project = user.write("draft.md", "Chapter one\n", user.home / "my notes").parent
    user.says(ADVICE)
    user.run("log", "The Plover chapter comes last.")
    user.project = user.project.rename(user.home / "thesis")
    assert "2 lessons. In its project, run `self-improve-hook move ~/'my notes'`." in user.run("status").stdout
    assert "Nothing is kept" in user.run("move", "~/notes", expect=2).stderr
    assert "which now has 2 lessons" in user.run("move", "~/my notes").stdout
    assert "Heron" in user.brief() and "Plover" in user.brief()
    (user.home / "my notes").mkdir()
    assert not user.brief(user.home / "my notes")


@pytest.mark.parametrize("where", [(), ("--glob", "~/trees/*")])
def test_move_is_refused_while_either_side_is_off(user, where):
    worked_in(user, "trees/cart")
    user.run("backfill")
    user.run("off", *where)
    assert "nothing was moved" in user.run("move", "~/trees/cart", expect=4).stderr
    assert {entry["scope"] for entry in user.entries()} == {"project:cart"}
