"""A query names a table, column, database or role that is not there."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from self_improve.learn import fixes
from self_improve.learn.case import Case, Finding, by_fix
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("database",)

_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "duckdb", "clickhouse", "sqlcmd", "d1 execute", "turso")
_LOOKS_AROUND = re.compile(
    r"(?i)information_schema|pg_catalog|pg_tables|sqlite_master|\\[dl]|\.(?:schema|tables)|\b(?:pragma|show|describe) "
)


def judge(case: Case) -> Finding | None:
    if not any(client in case.call.event.text for client in _CLIENTS):  # The code under work ran the query.
        prepared = case.fixed_without_edit(*fixes.PREPARED)
        return by_fix(case, prepared) if prepared else None
    if case.fixed_by("nothing", "setup", "step") or case.is_typo:  # It has been created since, or was only mistyped.
        return None
    is_login = "authentication failed" in case.failure.line
    fix = fixes.find(case.call, case.later, lambda step: is_login or not _LOOKS_AROUND.search(step.text))
    summary = f"The database {case.where} answers {code(case.failure.line.rpartition('failed: ')[2], 110)}."
    is_fix = fix and fix.kind in (fixes.HOW_IT_IS_RUN if is_login else ()) + fixes.ARGUMENTS
    # One server often goes by several names, so the key leaves the host out.
    return Finding(summary, 1, fix if is_fix else None, key=f"database:{'login' if is_login else case.failure.subject}")
