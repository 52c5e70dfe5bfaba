"""Old sessions give up their events, and nothing that the user sees changes."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from kills import kill_at_writes
from world import Transcript

from self_improve.drain import drain
from self_improve.events.event import Event
from self_improve.store.ledger import ledger
from self_improve.store.ledger.sighting import Sighting

MARCH, MAY, AUGUST = ({"SELF_IMPROVE_NOW": f"2026-{month}-10T10:00:00Z"} for month in ("03", "05", "08"))


def sql(user, query):
    with closing(sqlite3.connect(user.state / "ledger.sqlite")) as database, database:
        return database.execute(query).fetchall()


def seen(user):
    status = user.json("status", **AUGUST)
    facts = {name: status[name] for name in ("calls", "sessions", "effects", "failure_rate", "repeats", "context")}
    return facts, user.entries(**AUGUST)


@pytest.fixture
def old(user):
    """Two sessions of March, one backfilled and one live, and 50 that came later."""
    first = Transcript(user.home / "logs/first.jsonl", user.project).call("ls walrus-notes").stumbles()
    first.call("pytest tests", "bash: pytest: command not found", True).call("uv run pytest tests", "3 passed")
    user.run("backfill", first.file, **MARCH)
    live = user.session(**MARCH)
    assert "python3" in live.start()
    live.says("Rename the narwhal module and keep the API as it is")
    live.works("python3 app.py")
    live.end()
    for number in range(50):
        Transcript(user.home / f"logs/later{number}.jsonl", user.project, day="2026-05-01").call("ls")
    user.run("backfill", user.home / "logs", **MAY)
    return first


def test_old_events_go_while_counts_stay_and_nothing_is_counted_twice(user, old):
    before = seen(user)
    assert before[0]["effects"][0]["shown"] == 1
    user.run("drain", **AUGUST)
    stored = (user.state / "ledger.sqlite").read_bytes()
    assert b"walrus" not in stored and b"narwhal" not in stored
    assert seen(user) == before

    shutil.copy(old.file, user.home / "logs/moved.jsonl")
    (user.home / "logs/fork.jsonl").write_text(old.file.read_text().replace('"first"', '"fork"'))
    sql(user, "UPDATE sessions SET learned_by = 0")  # As after an upgrade.
    assert user.json("backfill", user.home / "logs", **AUGUST)["events"] == 0
    assert seen(user) == before

    old.day = "2026-08-09"
    user.run("backfill", old.stumbles().file, **AUGUST)
    facts, entries = seen(user)
    assert (facts["calls"], facts["sessions"]) == (before[0]["calls"] + 2, before[0]["sessions"])
    assert sorted((it["count"], it["sessions"]) for it in entries) == [(1, 1), (2, 1)]
    assert not user.faults()


def test_transcripts_that_are_old_when_they_are_backfilled_stay_for_a_while(user):
    for number in range(60):
        Transcript(user.home / f"logs/{number}.jsonl", user.project).call("ls")
    user.run("backfill", user.home / "logs", **AUGUST)
    user.run("drain", **AUGUST)
    assert sql(user, "SELECT count(*) FROM events WHERE kind = 'call'") == [(60,)]


def test_forget_reaches_an_archived_lesson_and_spares_its_neighbour(user, old):
    user.run("drain", **AUGUST)
    (gone,) = (it["id"] for it in user.entries(**AUGUST) if "uv run" in it["fix"])
    user.run("forget", gone, "--yes", **AUGUST)
    user.run("backfill", user.home / "logs", **AUGUST)
    stored = (user.state / "ledger.sqlite").read_bytes()
    assert b"uv run" not in stored and b"pytest tests" not in stored
    assert [(it["count"], len(it["evidence"])) for it in user.entries(**AUGUST)] == [(1, 1)]


def test_a_drain_that_is_killed_while_it_rotates_loses_nothing(user, old, tmp_path):
    before = user.entries(**AUGUST), user.json("status", **AUGUST)["calls"]
    user.environment |= AUGUST
    user.write("pending/old.jsonl", "\n", user.state)
    for _ in kill_at_writes(user, tmp_path, "drain"):
        user.run("drain")
        assert sql(user, "SELECT sum(calls) FROM old_sessions WHERE session = 'first'") == [(5,)]
    assert (user.entries(), user.json("status")["calls"]) == before


def test_a_model_can_still_word_a_candidate_whose_events_are_gone(user):
    said = Sighting("said", "p1", 1772445600.0, str(user.project), "learning", "said:1", "correction", "no, tabs")
    said.sessions_needed = 2
    with ledger.writing() as book:
        book.add([Event(kind="prompt", id="p1", session="said", time=said.time, project=said.project)])
        book.sightings.set_of_session("said", [said])
        book.set_learned("said", drain.VERSION)
        book.archive.take("said", lambda seen: True)
        book.add([Event(kind="answer", id="p1", session="said", time=said.time, text="Indent with tabs.", cue="model")])
    user.run("drain", **AUGUST)
    assert ("Indent with tabs.", "inferred") in [(it["summary"], it["source"]) for it in user.entries(**AUGUST)]
