"""A query names a table, column, database or role that is not there."""

from __future__ import annotations

from self_improve.events.excerpt import code
from self_improve.learn import cures
from self_improve.learn.case import Case, Finding, by_cure

FAMILIES = ("database",)

_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "duckdb", "clickhouse", "sqlcmd", "d1 execute", "turso")


def judge(case: Case) -> Finding | None:
    if not any(client in case.call.event.text for client in _CLIENTS):  # The code under work ran the query.
        prepared = case.cured_without_edit(*cures.PREPARED)
        return by_cure(case, prepared) if prepared else None
    if case.cured_by("nothing", "setup", "step"):  # It has been created since.
        return None
    summary = f"The database {case.where} answers {code(case.failure.line.rpartition('failed: ')[2], 110)}."
    return Finding(summary, 1, case.cured_by(*cures.HOW_IT_IS_RUN, "operands", "options"))
