"""With many entries, no hook waits for the index, and `recall` keeps a cache."""

import shutil

import pytest
from world import NO_PYTHON, eventually

from self_improve.store.state import index_writing

ENTRY = "## [LRN-20990101-{0:03}] insight\n**Status**: resolved\n### Summary\nService{0} listens on socket{0}\n\n"
MANY = "".join(map(ENTRY.format, range(1000)))


def is_at_rest(user):
    return not list((user.state / "index").glob("*.rebuilding"))


def test_a_hook_serves_the_old_index_while_another_process_rebuilds_it_but_never_what_was_forgotten(user):
    user.write("LEARNINGS.md", MANY.replace("socket319", "the teapot"))
    assert "teapot" in user.session().says("where is the teapot of service319")
    user.write("LEARNINGS.md", MANY.replace("socket319", "the red teapot"))
    assert "on the teapot" in user.session().says("where is the teapot of service319")
    assert eventually(lambda: is_at_rest(user))
    assert "red teapot" in user.session().says("where is the teapot of service319")

    (index,) = (user.state / "index").iterdir()
    before = index.read_bytes()
    user.run("forget", "red teapot", "--yes")
    index.write_bytes(before)  # As if `forget` had been killed before it got there.
    assert not user.session().says("where is the teapot of service319")
    assert not user.faults()


def test_an_index_that_was_being_built_during_a_forget_is_not_put_in_place(tmp_path):
    with index_writing.replacing(str(tmp_path / "one")) as values:
        values["brief"] = "what is being forgotten"
        for file in tmp_path.glob("one*"):
            file.unlink()
    assert not list(tmp_path.glob("one*"))


def test_a_large_store_is_reflected_on_and_indexed_after_the_session_without_being_asked(user):
    user.write("LEARNINGS.md", MANY.replace("\n\n", "\n### Details\n" + "More words. " * 12 + "\n\n"))
    user.brief()
    for _ in range(3):
        session = user.session().stumbles()
        session.hook("session-end")
    assert eventually(user.rules.exists)
    assert eventually(lambda: b"python3" in next((user.state / "index").glob("*.claude")).read_bytes())
    assert eventually(lambda: is_at_rest(user))


def test_recall_says_the_same_from_its_cards_sees_an_edit_at_once_and_copies_no_secret(user):
    secret = "ghp_" + "a1B2" * 9
    text = "A loose note on socket31\n\n" + MANY.replace(
        "socket310", f"socket310 with {secret}\n**Check**: never run {secret}"
    )
    user.write("LEARNINGS.md", text)
    first = user.json("recall", "socket31", secret, "--limit", "20")
    assert [it["id"] for it in first[:2]] == ["LRN-20990101-310", "LRN-20990101-319"]
    assert first[-1]["summary"] == "A loose note on socket31"
    (cache,) = (user.state / "index").iterdir()
    made = cache.stat().st_mtime_ns
    assert user.json("recall", "socket31", secret, "--limit", "20") == first
    assert cache.stat().st_mtime_ns == made
    assert secret.lower().encode() not in cache.read_bytes().lower()

    user.write("LEARNINGS.md", text.replace("socket200", "pocket200"))
    assert "Service200 listens on pocket200" in user.run("recall", "pocket").stdout
    cache.write_bytes(cache.read_bytes()[:5000])
    assert "Service200 listens on pocket200" in user.run("recall", "pocket").stdout


def test_recall_needs_no_cards_where_nothing_can_be_written(ordinary_user):
    ordinary_user.write("LEARNINGS.md", MANY)
    ordinary_user.home.chmod(0o500)
    assert "1 match(es)" in ordinary_user.run("recall", "socket200").stdout
    ordinary_user.home.chmod(0o700)
    assert not ordinary_user.state.exists()


def test_a_change_of_settings_counts_at_once_though_the_hook_does_not_rebuild_the_index(user):
    user.write("LEARNINGS.md", MANY)
    user.stumbles(1)
    assert "Service" in user.brief()
    assert eventually(lambda: is_at_rest(user))
    (index,) = (user.state / "index").glob("*.claude")
    before = index.read_bytes()
    index.with_name(f"{index.name}.rebuilding").touch()  # As if that took long.
    user.run("config", "hints_per_session", "0")
    assert not user.session().fails("python app.py", NO_PYTHON)
    assert "Service" in user.brief()
    assert not user.brief(SELF_IMPROVE_BRIEF_BYTES="0")
    assert index.read_bytes() == before
    assert not user.faults()


def with_a_slow_renewal(user, text):
    """Returns the cache of `recall`, which then stays as it is for as long as it can be used."""
    user.write("LEARNINGS.md", text)
    user.run("recall", "socket")
    (cache,) = (user.state / "index").glob("*.cards")
    cache.with_name(f"{cache.name}.rebuilding").touch()
    return cache


def afresh(user, cache, *words, **variables):
    cache.unlink()
    return user.json("recall", *words, **variables)


NEW = "## [LRN-20990102-001] insight\n**Status**: resolved\n### Summary\nNever use tabs for socket31\n\n"
AT = "## [LRN-20990101-315]"


@pytest.mark.parametrize(
    ("old", "new", "is_small"),
    [
        (AT, f"{NEW.replace('Never use tabs', 'Ask first')}# Notes\nA loose note on socket31\n\n{AT}", True),
        (AT, f"{NEW}{AT}", False),
        (AT, f"{NEW.replace('20990102', '20980102').replace('Never use tabs', 'Use spaces')}{AT}", False),
        (ENTRY.format(312), "", True),
        ("resolved\n### Summary\nService313", "revoked\n### Summary\nService313", True),
        (AT, f"```\n{NEW}```\n{AT}", True),
        (AT, f"<!--\n{AT}", False),
        (AT, "#### LRN-2099XXXX-315", False),
        ("\n", "\r\n", False),
    ],
)
def test_after_an_edit_recall_says_what_it_would_with_a_new_cache(user, old, new, is_small):
    text = MANY.replace("Service311 listens on", "Use tabs for").replace("socket311", "socket31")
    cache = with_a_slow_renewal(user, text.replace("socket318\n", "socket318\n-->\n"))
    before = cache.read_bytes()
    user.write("LEARNINGS.md", text.replace("socket318\n", "socket318\n-->\n").replace(old, new))
    found = user.json("recall", "socket31", "--limit", "20")
    assert (cache.read_bytes() == before) == is_small
    assert found == afresh(user, cache, "socket31", "--limit", "20")


@pytest.mark.parametrize("change", ["resolved\n### Summary\nService5 ", "resolved\n### Summary\nNever use", NEW])
def test_after_an_edit_recall_names_the_same_winners_as_with_a_new_cache(user, change):
    earlier = NEW.replace("Never use", "Use").replace("20990102", "20980102")
    user.environment["SELF_IMPROVE_NOW"] = "2099-01-05T12:00:00Z"
    cache = with_a_slow_renewal(user, MANY + earlier + NEW)
    user.write("LEARNINGS.md", (MANY + earlier + NEW).replace(change, "" if change == NEW else f"un{change}"))
    found = user.json("recall", "tabs")
    assert [it["overruled_by"] for it in found] == ([None] if change == NEW else [None, "LRN-20990102-001"])
    assert found == afresh(user, cache, "tabs")


def test_recall_lists_all_while_its_cache_is_replaced(user):
    user.write("LEARNINGS.md", MANY + NEW)
    user.run("recall", "socket")
    user.write("LEARNINGS.md", MANY)
    assert len(user.json("recall", "service", "--limit", "2000")) == 1000
    assert eventually(lambda: is_at_rest(user))


def test_recall_sees_a_new_day_and_a_mute_at_once_and_its_cache_is_renewed_behind_it(user):
    user.environment["SELF_IMPROVE_NOW"] = "2099-01-02T12:00:00Z"
    user.run("init", "local")
    user.learnings = user.project / ".learnings"
    cache = with_a_slow_renewal(user, MANY.replace("socket310\n", "socket310\n**Expires**: 2099-01-02\n"))
    before = cache.read_bytes()
    user.run("mute", "LRN-20990101-311")
    user.environment["SELF_IMPROVE_NOW"] = "2099-01-03T12:00:00Z"
    assert "2 excluded: 1 expired, 1 muted" in user.run("recall", "socket31").stdout
    assert cache.read_bytes() == before
    cache.with_name(f"{cache.name}.rebuilding").unlink()
    found = user.json("recall", "socket31", "--all")
    assert eventually(lambda: is_at_rest(user) and cache.read_bytes() != before)
    assert found == user.json("recall", "socket31", "--all")
    assert not user.faults()


def test_a_new_branch_in_the_git_config_keeps_the_index_but_another_repository_does_not(user):
    user.write("LEARNINGS.md", MANY)
    user.git("commit", "--allow-empty", "-m", "One")
    user.says("Never commit generated files.")
    user.run("drain")
    assert "generated files" in user.brief()
    assert eventually(lambda: is_at_rest(user))
    (index,) = (user.state / "index").glob("*.claude")
    before = index.read_bytes()
    index.with_name(f"{index.name}.rebuilding").touch()
    user.git("config", "branch.topic.remote", "origin")
    assert "generated files" in user.brief()
    assert index.read_bytes() == before
    shutil.rmtree(user.project / ".git")
    user.git("init")
    user.git("commit", "--allow-empty", "-m", "Another")
    assert "generated files" not in user.brief()
