"""Says as Checks the commands that sightings and guards held as dicts, called triggers, up to format 7.

A proposal's `trigger` also held the data of other kinds of proposal, which becomes its `details`.
"""

from __future__ import annotations

import shlex
import sqlite3
from collections.abc import Callable
from typing import Any

from self_improve.events import codec

Record = dict[str, Any]


def migrate(connection: sqlite3.Connection) -> None:
    for table in ("sightings", "old_sightings", "rulings"):
        _convert(connection, table, _sighting)
    _convert(connection, "lessons", _lesson)
    _convert(connection, "proposals", _proposal)
    _convert(connection, "changes", lambda change: _proposal(change["proposal"]))


def _convert(connection: sqlite3.Connection, table: str, change: Callable[[Record], None]) -> None:
    for row, data in connection.execute(f"SELECT rowid, data FROM {table}").fetchall():
        record = codec.loads(data)
        change(record)
        connection.execute(f"UPDATE {table} SET data = ? WHERE rowid = ?", (codec.dumps(record), row))


def _lesson(lesson: Record) -> None:
    for sighting in (lesson["best"], *lesson["sightings"]):
        _sighting(sighting)


def _sighting(sighting: Record) -> None:
    if bad := sighting.pop("bad", None):
        sighting["bad"] = _check(bad)
        if "swap" in bad:
            sighting["replacement"] = bad["swap"][1]
    if good := sighting.pop("good", None):
        sighting["good"] = _check(good)


def _proposal(proposal: Record) -> None:
    trigger = proposal.pop("trigger", {})
    if proposal["kind"] != "guard":
        proposal["details"] = trigger
    elif "check" in trigger:
        proposal["guard"] = {"check": trigger["check"], "paths": trigger["paths"]}
    else:
        replacement = trigger["swap"][1] if "swap" in trigger else None
        proposal["guard"] = {"check": _check(trigger), "is_learned": True, "replacement": replacement}


def _check(trigger: Record) -> str:
    parts = [f"never type `{shlex.join(trigger['start'])}`"]
    if trigger.get("verb"):
        parts.append(f"with subcommand `{shlex.quote(trigger['verb'])}`")
    elif "verb" in trigger:
        parts.append("with no subcommand")
    for name, words in (("word", "with"), ("under", "with a path in"), ("folder", "from")):
        if name in trigger:
            parts.append(f"{words} `{shlex.quote(trigger[name])}`")
    if trigger.get("host"):
        parts.append(f"on host `{shlex.quote(trigger['host'])}`")
    return " ".join(parts)
