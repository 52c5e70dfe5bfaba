"""Lessons that move into a repository, and one person's lessons on two machines."""

import re
import shutil

import pytest
from screen import terminal
from world import NO_PYTHON, User

from self_improve.text.redaction.redact import redact

NO_PYTEST = "bash: pytest: command not found"


def with_all_kinds(user):
    user.stumbles(1)
    user.stumbles(3, "needs_runner")
    user.says("Never commit to main.", "Always keep your answers short.", "In all my projects, never use tabs.")


def test_init_local_offers_what_a_teammate_can_use_and_a_clone_gets_it(user, tmp_path):
    with_all_kinds(user)
    assert "init local --share" in user.run("init", "local").stdout
    assert "uv run" not in (user.project / ".learnings/ERRORS.md").read_text()
    with terminal(user, "init", "local") as screen:
        screen.shows("Move them in?")
        screen.presses("Enter")
        said = screen.shows("exit code 0")
    assert "2 personal" in said
    assert "1 about this machine" in said
    user.git("add", ".learnings")
    user.git("commit", "-m", "Lessons")
    mate = User(tmp_path / "mate")
    mate.git("pull", user.project)
    brief = mate.brief()
    assert [it in brief for it in ("uv run", "to main", "python3", "short", "tabs")] == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert "uv run" in mate.session().fails("pytest tests", NO_PYTEST)
    assert "promoted" not in (user.project / ".learnings/ERRORS.md").read_text().lower()


def test_a_shared_lesson_keeps_its_evidence_its_rule_and_its_guard(user):
    (old,) = user.stumbles(3, "needs_runner")
    user.run("guard", old["id"])
    assert "guard stopped" in user.session().tries("pytest tests")
    assert "init local" in user.run("share", old["id"], expect=4).stderr
    user.run("init", "local")
    user.run("share", old["id"], old["id"])
    assert "there already" in user.run("share", old["id"]).stdout
    (new,) = user.stumbles(1, "needs_runner")
    assert (new["file"], new["count"]) == (str(user.project / ".learnings/ERRORS.md"), 4)
    assert len(new["id"]) == len(old["id"]) + 3
    assert user.personal_rules.read_text().count("self-improve:ERR") == 1
    assert f"self-improve:{new['id']} " in user.personal_rules.read_text()
    assert "guard stopped" in user.session().tries("pytest tests")
    assert user.json("show", old["id"])["effect"]["shown"] >= 2
    assert user.json("review") == []
    user.run("mute", new["id"])
    assert "uv run" not in user.personal_rules.read_text()


def test_a_lesson_for_all_projects_is_copied_when_named_and_another_projects_is_refused(user):
    blog = user.new_project("blog")
    user.stumbles(1)
    user.run("log", "Posts are in drafts", cwd=blog)
    user.run("init", "local")
    assert "belongs to blog" in user.run("share", "ERR", "LRN", expect=4).stderr
    name = user.json("show", "ERR")["id"]
    assert "copied" in user.run("share", name).stdout
    assert user.brief().count("python3") == user.brief(blog).count("python3") == 1
    assert "python3" in (user.project / ".learnings/ERRORS.md").read_text()
    assert "there already" in user.run("share", name).stdout
    user.run("mute", name)
    assert "python3" not in user.brief()


def test_a_lesson_that_is_shared_while_muted_gets_its_rule_back(user):
    user.stumbles(3, "needs_runner")
    for command in ("mute err", "init local", "share err", "mute err --undo"):
        user.run(*command.split())
    assert f"self-improve:{user.entries()[0]['id']} " in user.personal_rules.read_text()
    assert "uv run" not in user.brief()


@pytest.mark.parametrize("answer", ["--accept", "--reject"])
def test_a_choice_between_two_lessons_survives_the_move(user, answer):
    user.environment["SELF_IMPROVE_NOW"] = "2026-03-02T10:00:00Z"  # So that neither is the newer.
    user.run("log", "Run the linter before the tests.")
    user.run("log", "Run the tests before the linter.")
    user.run("review", answer, user.json("review")[0]["id"])
    (winner,) = user.json("status")["brief"]
    user.run("init", "local", "--share")
    assert [it["summary"] for it in user.json("status")["brief"]] == [winner["summary"]]
    assert (user.project / ".learnings/LEARNINGS.md").read_text().count("Run the") == 1


def test_a_secret_that_was_typed_into_an_entry_stays_out_of_the_repository(user):
    user.run("log", "Deploy with the token HERE")
    file, secret = user.learnings / "LEARNINGS.md", "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    file.write_text(file.read_text().replace("HERE", secret))
    user.run("init", "local", "--share")
    shared = (user.project / ".learnings/LEARNINGS.md").read_text()
    assert "Deploy with the token" in shared
    assert secret not in shared


def two_machines(user, tmp_path):
    laptop = User(tmp_path / "laptop")
    for one in (user, laptop):
        one.git("remote", "add", "origin", "https://example.com/team/shop.git")
        one.learnings.parent.mkdir()
    return user, laptop


def test_two_machines_through_a_synced_folder(user, tmp_path):
    desk, laptop = two_machines(user, tmp_path)
    for one in (desk, laptop):
        (one.home / "Sync").mkdir()
        one.learnings.symlink_to(one.home / "Sync")

    def sync(source, target):
        shutil.copytree(source.home / "Sync", target.home / "Sync", dirs_exist_ok=True)

    (entry,) = desk.stumbles(1, "needs_runner")
    desk.says("Never commit to main.")
    sync(desk, laptop)
    assert "Never commit to main. (the user said so" in laptop.brief()
    before = (laptop.learnings / "ERRORS.md").read_text()
    laptop.stumbles(1, "needs_runner")
    assert (laptop.learnings / "ERRORS.md").read_text() == before

    # Both change one file before the next sync.
    desk.run("mute", entry["id"])
    desk.stumbles(1)
    laptop.fails(1, "npm run tset", 'npm ERR! Missing script: "tset"')
    laptop.run("log", "error", "The seed script hangs", "--fix", "Start redis first")
    copy = laptop.learnings / "ERRORS.sync-conflict-20260302-101500-DESK.md"
    shutil.copy(desk.learnings / "ERRORS.md", copy)
    assert "lint --fix" in laptop.run("status").stdout
    assert f"WARN {copy.name}" in laptop.run("lint").stdout
    laptop.run("lint", "--fix")
    assert not copy.exists()
    sync(laptop, desk)
    for one in (desk, laptop):
        assert [it in one.brief() for it in ("redis", "python3", "uv run")] == [True, one is desk, False]
        assert "0 errors, 0 warnings" in one.run("lint").stdout


@pytest.mark.parametrize("edited", ["LEARNINGS.md", "LEARNINGS (conflicted copy).md"])
def test_a_rewording_wins_over_the_other_sides_old_words(user, edited):
    user.run("log", "Sessions are kept in redis.")
    old = (user.learnings / "LEARNINGS.md").read_text()
    user.run("edit", "001", "--text", "Sessions are kept in valkey.")
    new = (user.learnings / "LEARNINGS.md").read_text()
    for name in ("LEARNINGS.md", "LEARNINGS (conflicted copy).md"):
        user.write(name, new if name == edited else old.replace("\n", "\r\n"))
    user.run("lint", "--fix")
    assert [it["summary"] for it in user.entries()] == ["Sessions are kept in valkey."]


def test_two_machines_through_git(user, tmp_path):
    desk, laptop = two_machines(user, tmp_path)
    desk.git("init", "-b", "main", desk.learnings)
    assert "git now merges" in desk.run("init", "global").stdout

    def commit(one):
        one.git("add", "-A", cwd=one.learnings)
        one.git("commit", "-m", "Lessons", cwd=one.learnings)

    commit(desk)
    laptop.git("clone", desk.learnings, laptop.learnings)
    laptop.run("init", "global")
    blog = laptop.new_project("blog")
    for one, project in ((desk, None), (laptop, blog)):
        one.session(project).stumbles().needs_runner().end()
        commit(one)
    laptop.git("pull", "--no-rebase", "--no-edit", cwd=laptop.learnings)
    desk.git("pull", "--no-rebase", laptop.learnings, "main", cwd=desk.learnings)
    for one in (desk, laptop):
        assert one.brief().count("python3") == 1
        assert "uv run" in one.brief()
        assert "python3" in one.session().fails("python app.py", NO_PYTHON)
        assert "0 errors" in one.run("lint").stdout
    assert "uv run" in laptop.brief(blog)


KEY_LIKE = "said.d4ae8c8e"
"""One digest in about 400 reads like a random key."""


def with_a_key_like_digest(user):
    user.says("Always use pnpm for installs.")
    file = user.learnings / "LEARNINGS.md"
    text = re.sub(r"said\.\w+", KEY_LIKE, file.read_text())
    file.write_text(text.replace("The user said this.", "The token is ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"))
    assert KEY_LIKE not in redact(text)


def test_sharing_masks_a_secret_but_not_the_entrys_own_key(user):
    with_a_key_like_digest(user)
    user.run("init", "local", "--share")
    shared = (user.project / ".learnings/LEARNINGS.md").read_text()
    assert f"Pattern-Key: {KEY_LIKE}" in shared
    assert "ghp_" not in shared


@pytest.mark.parametrize("flags", [[], ["--redact"]])
def test_an_export_and_its_import_mask_a_secret_but_not_the_entrys_own_key(user, tmp_path, flags):
    with_a_key_like_digest(user)
    user.run("export", *flags, tmp_path / "lessons.zip")
    other = User(tmp_path / "other")
    other.says("Never use tabs.")
    other.run("import", tmp_path / "lessons.zip")
    imported = (other.learnings / "LEARNINGS.md").read_text()
    assert f"Pattern-Key: {KEY_LIKE}" in imported
    assert "ghp_" not in imported
