"""With many entries, hooks and `recall` still see each change at once."""

import shutil

import pytest
from world import NO_PYTHON, eventually

from self_improve.store.state import index_writer

ENTRY = "## [LRN-20990101-{0:03}] insight\n**Status**: resolved\n### Summary\nService{0} listens on socket{0}\n\n"
MANY = "".join(map(ENTRY.format, range(1000)))


def test_a_hook_serves_an_edit_at_once_and_never_what_was_forgotten(user):
    user.write("LEARNINGS.md", MANY.replace("socket319", "the teapot"))
    assert "teapot" in user.session().says("where is the teapot of service319")
    user.write("LEARNINGS.md", MANY.replace("socket319", "the red teapot"))
    assert "red teapot" in user.session().says("where is the teapot of service319")

    (index,) = (user.state / "index").iterdir()
    before = index.read_bytes()
    user.run("forget", "red teapot", "--yes")
    index.write_bytes(before)  # As if `forget` had been killed before it got there.
    assert not user.session().says("where is the teapot of service319")
    assert not user.faults()


def test_an_index_that_was_being_built_during_a_forget_is_not_put_in_place(tmp_path):
    with index_writer.replacing(str(tmp_path / "one")) as values:
        values["brief"] = "what is being forgotten"
        for file in tmp_path.glob("one*"):
            file.unlink()
    assert not list(tmp_path.glob("one*"))


@pytest.mark.slow
def test_a_large_store_is_reflected_on_after_the_session_without_being_asked(user):
    user.write("LEARNINGS.md", MANY.replace("\n\n", "\n### Details\n" + "More words. " * 12 + "\n\n"))
    user.brief()
    for _ in range(3):
        session = user.session().stumbles()
        session.hook("session-end")
    assert eventually(user.rules.exists)


def test_recall_sees_an_edit_at_once_and_copies_no_secret(user):
    secret = "ghp_" + "a1B2" * 9
    text = "A loose note on socket31\n\n" + MANY.replace(
        "socket310", f"socket310 with {secret}\n**Check**: never run {secret}"
    )
    user.write("LEARNINGS.md", text)
    first = user.json("recall", "socket31", secret, "--limit", "20")
    assert [it["id"] for it in first[:2]] == ["LRN-20990101-310", "LRN-20990101-319"]
    assert first[-1]["summary"] == "A loose note on socket31"
    assert not [file for file in user.state.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]

    user.write("LEARNINGS.md", text.replace("socket200", "pocket200"))
    assert "Service200 listens on pocket200" in user.run("recall", "pocket").stdout


def test_recall_works_where_nothing_can_be_written(ordinary_user):
    ordinary_user.write("LEARNINGS.md", MANY)
    ordinary_user.home.chmod(0o500)
    assert "1 match(es)" in ordinary_user.run("recall", "socket200").stdout
    ordinary_user.home.chmod(0o700)
    assert not ordinary_user.state.exists()


@pytest.mark.slow
def test_a_change_of_settings_counts_at_once(user):
    user.write("LEARNINGS.md", MANY)
    user.stumbles(1)
    assert "Service" in user.brief()
    user.run("config", "hints_per_session", "0")
    assert not user.session().fails("python app.py", NO_PYTHON)
    assert "Service" in user.brief()
    assert not user.brief(SELF_IMPROVE_BRIEF_BYTES="0")
    assert not user.faults()


def test_recall_names_the_entry_that_overrules_another_until_that_is_deleted(user):
    later = "## [LRN-20990102-001] insight\n**Status**: resolved\n### Summary\nNever use tabs for socket31\n\n"
    earlier = later.replace("Never use", "Use").replace("20990102", "20980102")
    user.environment["SELF_IMPROVE_NOW"] = "2099-01-05T12:00:00Z"
    user.write("LEARNINGS.md", MANY + earlier + later)
    assert [found["overruled_by"] for found in user.json("recall", "tabs")] == [None, "LRN-20990102-001"]
    user.write("LEARNINGS.md", MANY + earlier)
    assert [found["overruled_by"] for found in user.json("recall", "tabs")] == [None]


def test_recall_sees_a_new_day_and_a_mute_at_once(user):
    user.environment["SELF_IMPROVE_NOW"] = "2099-01-02T12:00:00Z"
    user.write("LEARNINGS.md", MANY.replace("socket310\n", "socket310\n**Expires**: 2099-01-02\n"))
    user.run("mute", "LRN-20990101-311")
    user.environment["SELF_IMPROVE_NOW"] = "2099-01-03T12:00:00Z"
    assert "2 excluded: 1 expired, 1 muted" in user.run("recall", "socket31").stdout


@pytest.mark.slow
def test_a_new_branch_in_the_git_config_keeps_the_lessons_but_another_repository_does_not(user):
    user.write("LEARNINGS.md", MANY)
    user.git("commit", "--allow-empty", "-m", "One")
    user.says("Never commit generated files.")
    user.run("drain")
    assert "generated files" in user.brief()
    user.git("config", "branch.topic.remote", "origin")
    assert "generated files" in user.brief()
    shutil.rmtree(user.project / ".git")
    user.git("init")
    user.git("commit", "--allow-empty", "-m", "Another")
    assert "generated files" not in user.brief()
