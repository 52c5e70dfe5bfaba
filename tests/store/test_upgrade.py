"""What an earlier release stored still opens. Each `ledger-N*/` was written by the release with that ledger format."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from noting_claude import NotingClaude
from world import NO_PYTHON, eventually

from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.migrations.table import migrate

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
    for file in old.glob("self-improve.local.md"):
        user.write(file.name, text_of(file, user), user.personal_rules.parent)
    for file in (*old.glob("pending/*"), *old.glob("seen/*"), *old.glob("snapshots/*"), *old.glob("guarded")):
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


def test_what_a_session_was_told_under_format_2_is_still_counted_once(user):
    restore(user, SECOND)
    session = user.session(**THEN)
    session.id = "old-open"
    for _ in range(2):
        session.start("compact")
        session.works("ls")
        user.run("drain", **THEN)
    with closing(sqlite3.connect(user.state / "ledger.sqlite")) as database:
        rows = database.execute("SELECT data FROM events WHERE session = 'old-open' AND kind = 'shown' ORDER BY rowid")
        shown = [json.loads(data)["text"] for (data,) in rows]
    assert shown[:2] == ["9cd89b2b3eda8789 09ffebff8fcc689f", "1b90b7e6d7ba9b8d"]
    assert len(shown) == 4


def upgraded(user, events_are_gone=False):
    """Returns the entries by their ids' ends."""
    junk = Path(__file__).parent / "ledger-2-junk"
    with closing(sqlite3.connect(restore(user, junk))) as database:
        if events_are_gone:
            database.executescript(
                "INSERT INTO old_sightings SELECT data FROM sightings;"
                "DELETE FROM sightings; DELETE FROM events; DELETE FROM sessions;"
            )
    file = user.learnings / "ERRORS.md"
    file.write_text(file.read_text().replace("### Summary\n`deploy` fails", "### Summary\nOn Fridays `deploy` fails"))
    user.run("reflect", **THEN)
    return {one["id"].replace("-20260303-00", ""): one for one in user.entries(**THEN)}


@pytest.mark.parametrize("events_are_gone", [False, True])
def test_an_earlier_learners_entries_are_judged_again(user, events_are_gone):
    entries = upgraded(user, events_are_gone)
    assert {name: one["status"] for name, one in entries.items()} == {
        "LRN1": "discarded",  # About the program that was being written.
        "LRN2": "resolved",
        "ERR1": "resolved",
        "ERR2": "discarded",  # The same refused sleep.
        "ERR3": "pending",  # The user reworded it.
        "ERR4": "discarded",  # A slip with a tool.
        "ERR5": "resolved",
        "ERR6": "pending",  # The user accepted it.
    }
    assert (entries["ERR1"]["count"], entries["ERR3"]["summary"][:10]) == (2, "On Fridays")
    assert "until" in entries["ERR1"]["fix"] and "uv run pytest" in user.brief(**THEN)
    assert "status 3" not in user.personal_rules.read_text()
    assert not user.faults()


def test_the_upgrade_is_told_once_and_can_be_undone(user):
    entries = upgraded(user)
    first, second = user.session(**THEN), user.session(**THEN)
    for session in (first, second):
        session.says("Add a cart")
    assert "set 3 of them to `discarded`" in first.notice
    assert "rollback" not in first.notice and "discarded" not in second.notice
    user.run("set-status", entries["LRN1"]["id"], "resolved", **THEN)
    user.stumbles(1, **THEN)
    assert "status 3" in user.brief(**THEN) + user.personal_rules.read_text()


def test_an_export_of_format_1_comes_in_whole(user):
    user.run("import", SECOND / "export.json", **THEN)
    assert sorted(one["summary"] for one in user.entries(**THEN)) == [
        "Never push to main, in any project.",
        "Staging resets at midnight",
        "`python` is not on the PATH on this machine.",
    ]


def test_flags_are_sought_under_the_words_that_were_stored():
    stored = "advice: tie: followed: imported: judged: linked: raised: retired: delegation:".split()
    assert {about.of("x") for about in About} >= {"x", *(f"{word}x" for word in stored)}


def test_under_format_6_nothing_was_settled_so_its_sessions_wait_for_a_yes(user):
    restore(user, Path(__file__).parent / "ledger-6")
    user.environment |= THEN
    claude = NotingClaude(user)
    brief = user.brief()
    assert [word for word in ("real database", "python3") if word not in brief] == []
    assert "Staging listens on port 4100" in [entry["summary"] for entry in user.entries()]
    user.says("fix the footer")
    assert eventually(lambda: user.run("background-judge") and claude.sent())
    # The judge had read the first lesson's session, and not the second's.
    assert [word for word in ("real database", "python3", "Osprey") if word in claude.sent()] == ["real database"]
    assert user.json("status")["judge"]["history"] == 1
    user.run("judge", LEARNINGS_LOCK_TRIES="60")
    assert "Osprey" in claude.sent()
    assert not user.faults()


STEERED = Path(__file__).parent / "ledger-6-steered"
"""The judge has added and reworded lessons, and the user has logged, edited, muted, accepted, rejected and guarded."""


@pytest.fixture
def steered(user):
    user.environment["SELF_IMPROVE_NOW"] = "2026-03-20T12:00:00Z"
    restore(user, STEERED)
    return user


def test_format_6_lists_the_same_entries_before_and_after_its_first_drain(steered):
    released = json.loads(text_of(STEERED / "entries.json", steered))
    assert steered.entries() == released
    steered.run("drain")
    assert steered.entries() == released
    assert steered.json("review") == []
    assert not steered.faults()


def test_the_guards_of_format_6_stop_the_same_calls_until_they_are_rolled_back(steered):
    steered.run("drain")
    assert steered.session().tries("python app.py") == "python3 app.py"
    assert "guard stopped" in steered.session().tries("git push origin main")
    for change in steered.json("history"):
        steered.run("rollback", "--id", change["id"])
    for command in ("python app.py", "git push origin main"):
        assert steered.session().tries(command) == command
    assert not steered.rules.exists() and not steered.personal_rules.exists()
    assert "Use `python3`" in steered.brief()


def test_the_lessons_of_format_6_go_on_under_their_ids_and_in_the_words_that_stood(steered):
    before = {entry["id"]: entry for entry in steered.entries()}
    steered.fails(1, "pytest t", "bash: pytest: command not found", "uv run pytest t")
    steered.run("log", "insight", "Staging listens on port 4100")
    after = {entry["id"]: entry for entry in steered.entries()}
    for name, entry in before.items():
        assert [after[name][field] for field in ("summary", "fix", "muted")] == [
            entry["summary"],
            entry["fix"],
            entry["muted"],
        ]
    risen = [name for name, entry in before.items() if after[name]["count"] == entry["count"] + 1]
    assert risen == ["LRN-20260320-006", "ERR-20260320-002"]
    assert not steered.faults()


def test_what_code_read_from_a_proposals_sentences_is_in_its_fields():
    said = {
        "a": {"verdict": "reject (openai): too broad", "held": "you turned it down before, but there is new evidence"},
        "b": {"verdict": "approve (openai): fine", "title": "caf\udce9"},
        "c": {"reason": "it contradicts CLAUDE.md:3: Use npm"},
    }
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript((STEERED / "ledger.sql").read_text("utf-8"))
        sample = json.loads(database.execute("SELECT data FROM proposals").fetchone()[0])
        for name, fields in said.items():
            database.execute("INSERT INTO proposals VALUES (?, ?)", (name, json.dumps(sample | fields)))
        database.commit()
        migrate(database)
        proposals = [Ledger(database).journal.proposal(name) for name in said]
    found = [(one.decision, one.was_turned_down, one.is_contradicted) for one in proposals]
    assert found == [("reject", True, False), ("approve", False, False), ("", False, True)]
    assert proposals[1].title == "caf\udce9"
