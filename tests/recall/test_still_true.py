"""What git takes away can come back, and what the disk contradicts is held back."""

import os
import shutil
import sys

import pytest

from self_improve.text.language.things import Thing, named

ADVICE = "Always sort the Heron selectors."
posix = pytest.mark.skipif(sys.platform == "win32", reason="its programs are shell scripts")


def commit(user):
    user.git("add", "-A")
    user.git("commit", "--allow-empty", "-m", "work")


def lost(user):
    return [it["id"] for it in user.json("review") if it["kind"] == "lost"]


@pytest.fixture
def team(user):
    user.run("init", "local")
    user.says("Always format the Plover files.")
    commit(user)
    return user


def test_a_reset_lesson_is_offered_and_comes_back_under_its_id(team):
    team.says(ADVICE)
    before = [it["id"] for it in team.entries()]
    team.git("reset", "--hard")
    session = team.session()
    assert "Heron" not in session.start() and "went missing" in session.stops()
    team.run("review", "--accept", *lost(team))
    assert [it["id"] for it in team.entries()] == before and "the user said so" in team.brief().split("Heron")[1]
    assert not lost(team)


def test_a_no_is_final_until_the_user_says_it_again(team):
    team.says(ADVICE)
    team.git("reset", "--hard")
    team.run("review", "--reject", *lost(team))
    assert not lost(team)
    team.says(ADVICE)
    assert "Heron" in team.brief()


def test_a_lesson_on_another_branch_is_lost_only_with_that(team):
    team.git("switch", "-c", "topic")
    team.says(ADVICE)
    commit(team)
    team.git("switch", "-")
    assert not lost(team)
    team.git("branch", "-D", "topic")
    assert len(lost(team)) == 1


def test_a_committed_entry_that_is_deleted_by_hand_is_not_offered(team):
    team.write(".learnings/LEARNINGS.md", "# Learnings\n", team.project)
    assert not lost(team)
    commit(team)
    assert not lost(team)


def test_doctor_names_a_lost_workspace_and_one_yes_restores_it(user):
    user.says(ADVICE, "Always format the Plover files.")
    shutil.rmtree(user.learnings)
    assert "2 lessons went missing" in user.run("doctor", expect=1).stdout
    user.run("review", "--accept", *lost(user))
    assert len(user.entries()) == 2


@pytest.mark.parametrize(
    ("advice", "file", "text", "after"),
    [
        ("Always run tools/heron.py before you push.", "tools/heron.py", "", None),
        ("Always run `npm run heron` before you push.", "package.json", '{"scripts": {"heron": "x"}}', "{}"),
        ("Always run make heron before you push.", "Makefile", "all heron: x\n", "all: x\n"),
    ],
)
def test_advice_is_held_back_while_what_it_names_is_gone(user, advice, file, text, after):
    thing = user.write(file, text, user.project)
    user.says(advice)
    thing.unlink() if after is None else thing.write_text(after)
    user.run("reflect")
    session = user.session()
    assert "heron" not in session.start() and "is gone" in session.stops()
    assert "is gone" in user.run("show", user.entries()[0]["id"]).stdout
    thing.write_text(text)
    user.run("reflect")
    assert "heron" in user.brief()


def test_saying_it_again_lifts_the_hold(user):
    thing = user.write("tools/heron.py", "", user.project)
    user.says(advice := "Always run tools/heron.py before you push.")
    thing.unlink()
    user.run("reflect")
    user.says(advice)
    assert "nowhere" not in user.run("show", user.entries()[0]["id"]).stdout


def test_what_was_never_there_or_is_built_holds_nothing_back(user):
    user.write(".gitignore", "out/\n", user.project)
    user.write("out/heron.js", "", user.project)
    user.says("Always run out/heron.js before you push.", "Always update docs/plover.md.")
    shutil.rmtree(user.project / "out")
    user.run("reflect")
    assert "heron" in (told := user.brief()) and "plover" in told


@posix
def test_a_program_that_was_missing_and_one_that_is_now(user):
    path = f"{user.home / 'bin'}{os.pathsep}{user.environment['PATH']}"
    user.write("bin/plover", "#!/bin/sh\n", user.home).chmod(0o755)
    session = user.session(PATH=path)
    session.says("Always use `plover` to format.")
    session.fails("heron a.json", "bash: heron: command not found")
    session.works("python3 -m json.tool a.json")
    session.end()
    user.fails(1, "heron a.json", "bash: heron: command not found", "python3 -m json.tool a.json")
    assert "heron" in (told := user.brief()) and "plover" in told  # A shorter PATH takes nothing away.
    (user.home / "bin/plover").rename(user.home / "bin/heron")
    user.run("reflect", PATH=path)
    assert "heron" not in (told := user.brief()) and "plover" not in told


@pytest.mark.parametrize(
    ("advice", "needed", "not_needed"),
    [
        ("Never edit gen/api.ts, change spec/api.yaml instead.", "spec/api.yaml", "gen/api.ts"),
        ("Use `bin/new` instead of `bin/old`.", "bin/new", "bin/old"),
        ("See docs/a.md and https://example.com/b.md.", "docs/a.md", "example.com/b.md"),
        ("提交前运行scripts/check.sh，不要运行old/x.sh", "scripts/check.sh", "old/x.sh"),
    ],
)
def test_only_what_it_counts_on_is_looked_for(advice, needed, not_needed):
    assert Thing("path", needed) in named("", advice) and Thing("path", not_needed) not in named("", advice)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("shop/CLAUDE.local.md", "Mine."),
        ("CLAUDE.md", "For all below."),
        ("shop/.claude/settings.json", '{"claudeMdExcludes": ["**/AGENTS.md"]}'),
    ],
)
def test_a_rule_that_the_host_passes_over_stays_in_the_brief(user, file, text):
    user.says(ADVICE)
    user.run("promote", user.entries()[0]["id"], "--target", "AGENTS.md", "--rule", ADVICE, "--apply")
    assert "Heron" not in user.brief()
    user.write(file, text, user.home)
    assert "Heron" in user.brief()
    assert "does not load the rule" in user.run("doctor", expect=1).stdout


@pytest.mark.parametrize("file", ["work/app/.claude/AGENTS.md", "work/.claude/rules/style.md"])
def test_what_the_host_also_loads_is_not_said_twice(user, file):
    user.project = user.new_project("work/app")
    user.says(ADVICE)
    user.write(file, f"- {ADVICE}\n", user.home)
    assert "Heron" not in user.brief(SELF_IMPROVE_BRIEF_BYTES="3000")


def test_what_was_found_before_a_move_still_counts(team):
    team.write("tools/heron.py", "", team.project)
    team.says("Always run tools/heron.py before you push.")
    team.project = team.project.rename(team.home / "store")
    (team.project / "tools/heron.py").unlink()
    team.says("Fix the build.")
    assert "heron" not in (told := team.brief()) and "Plover" in told
