"""What an earlier release stored still opens. `ledger-1/` was written by the release with ledger format 1."""

import sqlite3
from contextlib import closing

from world import ROOT

THEN = {"SELF_IMPROVE_NOW": "2026-03-04T10:00:00Z"}


def test_a_ledger_of_format_1_is_read_in_place_and_migrated_by_the_first_writer(user):
    old, ledger = ROOT / "tests/store/ledger-1", user.write("ledger.sqlite", "", user.state)
    user.write("ERRORS.md", (old / "ERRORS.md").read_text())
    with closing(sqlite3.connect(ledger)) as database:
        database.executescript((old / "ledger.sql").read_text().replace("HOME", user.home.as_posix()))
    before = ledger.read_bytes()
    assert [(one["count"], one["status"]) for one in user.entries(**THEN)] == [(3, "promoted")]
    assert [change["state"] for change in user.json("history")] == ["applied"]
    assert ledger.read_bytes() == before

    assert [(one["count"], one["sessions"]) for one in user.stumbles(1, **THEN)] == [(4, 4)]
    assert not user.faults()
