"""Off means off, and so does an opt-out that can't be read."""

import pytest
from world import Transcript

ADVICE = "Always bill the Heron account first."


def records(user, project, **payload):
    before = user.everything_written().count(b"Heron")
    session = user.session(project)
    session.common |= payload
    session.says(ADVICE)
    session.end()
    return user.everything_written().count(b"Heron") > before


def test_off_covers_what_is_below_until_one_project_is_chosen(user):
    acme, other = user.new_project("clients/acme"), user.new_project("clients/other")
    user.run("off", cwd=acme.parent)
    assert not records(user, acme) and not records(user, user.project, cwd=str(acme))
    assert "clients" in user.run("doctor", cwd=acme, expect=1).stdout.partition("hooks are off")[2]
    user.run("on", cwd=acme)
    assert records(user, acme) and not records(user, other)
    user.run("off", cwd=acme.parent)
    assert not records(user, acme)


@pytest.mark.parametrize("pattern", ["~/clients/*", "~/clients/", "ac*", "**/clients/**", "../clients/a*"])
def test_off_by_glob_covers_projects_that_come_later(user, pattern):
    user.run("off", "--glob", pattern)
    acme = user.new_project("clients/acme")
    assert not records(user, acme) and records(user, user.project)
    user.run("on", "--glob", pattern)
    assert records(user, acme)


def test_on_with_a_glob_that_is_not_off_says_so(user):
    assert "No `off` has" in user.run("on", "--glob", "x*", expect=2).stderr


def test_only_chosen_projects(user):
    user.run("off", "--by-default")
    assert not records(user, user.project)
    user.run("on")
    assert records(user, user.project, cwd=str(user.home)) and not records(user, user.new_project("new"))


def test_what_was_said_below_a_folder_that_was_off_is_never_read(user):
    acme = user.new_project("clients/acme")
    user.run("off", cwd=acme.parent, SELF_IMPROVE_NOW="2026-03-01T00:00:00Z")
    user.run("on", cwd=acme, SELF_IMPROVE_NOW="2026-03-03T00:00:00Z")
    Transcript(user.home / "old/a.jsonl", acme, day="2026-03-02").add("user", ADVICE)
    Transcript(user.home / "old/b.jsonl", acme, day="2026-03-04").add("user", "Always sort the selectors.")
    user.run("backfill", user.home / "old")
    assert [it["summary"] for it in user.entries(cwd=acme)] == ["Always sort the selectors."]


@pytest.mark.parametrize(
    "text",
    [
        '{"continuity": false "auto_apply": false}',
        '{"continuty": false, "auto-apply": false}',
        '{"continuity": "no", "auto_apply": "never"}',
        '{"settings": {"continuity": false, "auto_apply": false}}',
    ],
)
def test_a_typo_keeps_the_opt_outs_and_is_told(user, text):
    user.write("config/config.json", text, user.home / "own")
    user.environment["SELF_IMPROVE_HOME"] = str(user.home / "own")
    assert [user.run("config", name, expect=2).stdout.split()[2] for name in ("continuity", "auto_apply")] == [
        "false"
    ] * 2
    session = user.session()
    session.start()
    assert "cautious value" in session.stops()
