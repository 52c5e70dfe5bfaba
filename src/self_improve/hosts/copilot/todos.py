"""Copilot's to-do list. The agent keeps it in a table of the session's database, through the `sql` tool."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from self_improve.hosts import plans
from self_improve.store.state import faults


def plan_beside(transcript: str) -> str:
    """The whole list as it is now. Empty if it cannot be read."""
    database = Path(transcript).absolute().with_name("session.db")
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=0.5)) as connection:
            rows = connection.execute("SELECT status, title FROM todos ORDER BY rowid").fetchall()
    except sqlite3.Error as error:
        faults.log("post-tool", f"the to-do list in {database} cannot be read, so `resume` may lack steps: {error}")
        return ""
    steps = [{"status": "completed" if status == "done" else status, "title": title} for status, title in rows]
    return plans.of_list(steps, text="title")
