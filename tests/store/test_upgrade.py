"""What an earlier release stored still opens. Each `ledger-N/` was written by the release with that ledger format."""

import sqlite3
from contextlib import closing
from pathlib import Path

from world import NO_PYTHON

from self_improve.store.ledger.verdicts import About

THEN = {"SELF_IMPROVE_NOW": "2026-03-04T10:00:00Z"}
FIRST, SECOND = Path(__file__).parent / "ledger-1", Path(__file__).parent / "ledger-2"


def text_of(file, user):
    return file.read_text("utf-8").replace("HOME", user.home.as_posix())


def restore(user, old):
    """Returns the ledger."""
    for file in (*old.glob("ERRORS.md"), *old.glob("LEARNINGS.md")):
        user.write(file.name, text_of(file, user))
    for file in old.glob("self-improve.md"):
        user.write(file.name, text_of(file, user), user.rules.parent)
    for file in (*old.glob("pending/*"), *old.glob("seen/*"), *old.glob("guarded")):
        user.write(file.relative_to(old), text_of(file, user), user.state)
    ledger = user.write("ledger.sqlite", "", user.state)
    with closing(sqlite3.connect(ledger)) as database:
        database.executescript(text_of(old / "ledger.sql", user))
    return ledger


def test_a_ledger_of_format_1_is_read_in_place_and_migrated_by_the_first_writer(user):
    ledger = restore(user, FIRST)
    before = ledger.read_bytes()
    assert [(one["count"], one["status"]) for one in user.entries(**THEN)] == [(3, "promoted")]
    assert [change["state"] for change in user.json("history")] == ["applied"]
    assert ledger.read_bytes() == before

    assert [(one["count"], one["sessions"]) for one in user.stumbles(1, **THEN)] == [(4, 4)]
    assert not user.faults()


def test_the_lessons_rule_and_guard_of_format_2_stay_in_force(user):
    restore(user, SECOND)
    session = user.session(**THEN)
    brief = session.start()
    assert "Never push to main" in brief and "Staging resets" in brief
    assert "python3" not in brief  # Its rule is loaded.
    assert "guard stopped" in session.tries("python app.py")
    assert [change["state"] for change in user.json("history")] == ["applied", "applied"]
    assert not user.faults()


def test_a_session_that_was_open_under_format_2_goes_on(user):
    restore(user, SECOND)
    session = user.session(**THEN)
    session.id = "old-open"
    replies = [session.fails("python app.py", NO_PYTHON) for _ in range(2)]
    assert ["third time" in reply for reply in replies] == [False, True]  # The loop began before the upgrade.
    session.works("python3 app.py")
    session.end()
    assert [(one["count"], one["sessions"]) for one in user.entries(**THEN) if one["fix"]] == [(6, 4)]
    assert not user.faults()


def test_an_export_of_format_1_comes_in_whole(user):
    user.run("import", SECOND / "export.json", **THEN)
    assert sorted(one["summary"] for one in user.entries(**THEN)) == [
        "Never push to main, in any project.",
        "Staging resets at midnight",
        "`python` is not on the PATH on this machine.",
    ]


def test_verdicts_are_sought_under_the_words_that_were_stored():
    stored = "advice: tie: followed: wrote: imported: judged: linked: raised: retired: delegation:".split()
    assert {about.of("x") for about in About} >= {"x", *(f"{word}x" for word in stored)}
