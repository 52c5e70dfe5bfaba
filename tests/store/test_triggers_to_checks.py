"""Guards and sightings that a ledger of format 7 or older holds as triggers stop the same calls as Checks."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from test_upgrade import THEN, restore

from self_improve.store.ledger.change import Guard
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.migrations import table, triggers_to_checks
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Check, Session

HERE = Path(__file__).parent
PYTHON = {"start": ["python"], "host": "", "swap": ["python", "python3"]}
SIGHTING = {"session": "s", "event": "e", "time": 1, "project": "/shop", "kind": "error", "key": "k"}
SIGHTING |= {"title": "", "summary": ""}
PROPOSAL = {"id": "p", "title": "", "project": "", "pattern_key": "k", "evidence": [], "confidence": 1, "risk": "high"}


@pytest.fixture
def format_7():
    with closing(sqlite3.connect(":memory:")) as database:
        for script in table.MIGRATIONS[:7]:
            database.executescript(script)
        yield database


def migrated(database, kind, trigger):
    """The proposal, which the journal has to hold in the same form."""
    proposal = PROPOSAL | {"kind": kind, "trigger": trigger, "edit": {}}
    change = {"id": "c", "time": 1, "proposal": proposal, "by": "user"}
    database.execute("INSERT INTO proposals VALUES ('p', ?)", (json.dumps(proposal),))
    database.execute("INSERT INTO changes VALUES ('c', ?)", (json.dumps(change),))
    triggers_to_checks.migrate(database)
    journal = Ledger(database).journal
    assert journal.changes()[0].proposal == journal.proposal("p")
    return journal.proposal("p")


@pytest.mark.parametrize(
    ("trigger", "stopped", "let_through"),
    [
        ({"start": ["wrap", "bun"], "host": ""}, "wrap bun test", "wrap git status"),
        ({"start": ["rg"], "host": "box"}, "ssh box rg x", "rg x"),
        ({"start": ["uv", "run", "mypy"], "verb": "", "host": "", "word": "-x"}, "uv run mypy -vx", "mypy -x"),
        ({"start": ["make"], "verb": "", "host": "", "folder": "my api"}, "make", "make test"),
        ({"start": ["gh"], "verb": "pr view", "host": "", "word": "it's"}, 'gh pr view "it\'s"', "gh pr view"),
        ({"start": ["git"], "verb": "add", "folder": "my api", "under": "api"}, "git add api/a", "git add a"),
        ({"start": ["cat"], "verb": "", "folder": "my api", "under": ""}, "cat /a", "cat a"),
        ({"start": ["node"], "verb": "", "word": "a/" * 60}, "node " + "a/" * 60, "node a"),
    ],
)
def test_each_part_of_a_trigger_is_kept(format_7, trigger, stopped, let_through):
    check = Check(migrated(format_7, "guard", trigger).guard.check)

    def breaks(command, folder="my api"):
        return bool(check.broken_by(Action("/shop", f"/shop/{folder}", command, folder=folder), Session()))

    assert breaks(stopped)
    assert not breaks(let_through)
    assert breaks(stopped, folder="web") == ("folder" not in trigger)


@pytest.mark.parametrize(
    ("trigger", "guard"),
    [
        (PYTHON, Guard("never type `python`", is_learned=True, replacement="python3")),
        ({"start": ["wrap"], "swap": ["wrap", ""]}, Guard("never type `wrap`", is_learned=True, replacement="")),
        ({"start": ["python"]}, Guard("never type `python`", is_learned=True)),
        ({"check": "never run `npm`", "paths": "web/**"}, Guard("never run `npm`", "web/**")),
    ],
)
def test_a_guard_keeps_its_rewrite_or_its_paths(format_7, trigger, guard):
    assert migrated(format_7, "guard", trigger).guard == guard


def test_another_kind_of_proposal_keeps_its_data(format_7):
    proposal = migrated(format_7, "removal", {"revokes": True})
    assert (proposal.guard, proposal.details) == (None, {"revokes": True})


def test_sightings_are_converted_wherever_they_are_stored(format_7):
    old = SIGHTING | {"bad": PYTHON, "good": {"start": ["python3"], "host": ""}}
    lesson = {"key": "k", "best": old, "sightings": [old, SIGHTING | {"bad": {}, "good": {}}], "trials": []}
    for name in ("sightings", "old_sightings", "rulings"):
        format_7.execute(f"INSERT INTO {name} (data) VALUES (?)", (json.dumps(old),))
    format_7.execute("INSERT INTO lessons VALUES ('k', ?)", (json.dumps(lesson),))
    triggers_to_checks.migrate(format_7)

    def stored(name):
        return json.loads(format_7.execute(f"SELECT data FROM {name}").fetchone()[0])

    new = SIGHTING | {"bad": "never type `python`", "good": "never type `python3`", "replacement": "python3"}
    assert [stored(name) for name in ("sightings", "old_sightings", "rulings")] == [new, new, new]
    assert stored("lessons") == lesson | {"best": new, "sightings": [new, SIGHTING]}


def test_a_guard_of_format_2_stops_the_same_calls_and_rolls_back(user):
    restore(user, HERE / "ledger-2")
    entries = (user.learnings / "ERRORS.md").read_text()
    session = user.session(**THEN)
    assert "guard stopped" in session.tries("python app.py")
    assert session.tries("uv run python app.py") == "uv run python app.py"
    assert "refuse `python`" in user.run("status", **THEN).stdout
    user.run("rollback", "--id", "dea28f895263", **THEN)
    assert session.tries("python b.py") == "python b.py"
    assert (user.learnings / "ERRORS.md").read_text() == entries
    assert not user.faults()


@pytest.mark.parametrize("ledger", ["ledger-1", "ledger-2", "ledger-6"])
def test_a_stored_lesson_can_still_be_given_a_rewrite(user, ledger):
    restore(user, HERE / ledger)
    (entry,) = (entry for entry in user.entries(**THEN) if "python3" in (entry["fix"] or ""))
    user.run("guard", entry["id"], "--rewrite", **THEN)
    assert user.session(**THEN).tries("python app.py") == "python3 app.py"
    assert not user.faults()
