"""What a run leaves behind, in a form that two runs can be compared by."""

import json
import re
import sqlite3
from contextlib import closing

_RANDOM = re.compile(r"(?<=self-improve-)\d{8}-\d{6}|(?<=-\d{8}-)\d{6}\b|\b[0-9a-f]{12}\b")


def users_files(user):
    """With their modes, and all that a killed writer may have left beside them."""
    found = {}
    for file in user.home.rglob("*"):
        is_gits = ".git" in file.parts and file.parent.name != "info"
        if file.is_file() and not is_gits and user.state not in file.parents:
            text = _RANDOM.sub("*", file.read_bytes().decode(errors="replace"))
            name = _RANDOM.sub("*", str(file.relative_to(user.home)))
            found[name] = (*found.get(name, ()), file.is_symlink(), oct(file.stat().st_mode), text)
    return found


def ledger_rows(user):
    if not (user.state / "ledger.sqlite").exists():
        return {}
    with closing(sqlite3.connect(user.state / "ledger.sqlite")) as ledger:
        assert ledger.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = [name for (name,) in ledger.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = {f"rows of {it}": ledger.execute(f"SELECT count(*) FROM {it}").fetchone()[0] for it in tables}
        if "flags" in tables:
            # A repeated reflection finds the rules file that the killed one wrote, and notes that it has audited it.
            rows["rows of flags"] -= sum(row[0].startswith("audited:") for row in ledger.execute("SELECT * FROM flags"))
        return rows


def outcome(user):
    entries = json.loads(_RANDOM.sub("*", json.dumps(user.entries())))
    return (
        users_files(user)
        | ledger_rows(user)
        | {"entries": entries, "wired": sorted(user.state.glob("wired/*")), "faults": user.faults()}
    )


def differences(found, wanted):
    return {key: (found.get(key), wanted.get(key)) for key in {*found, *wanted} if found.get(key) != wanted.get(key)}
