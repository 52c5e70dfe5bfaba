"""A query names a table, column, database or role that is not there."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import HOW_IT_IS_RUN, Advice, Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "duckdb", "clickhouse", "sqlcmd", "d1 execute", "turso")


def _by_a_client(match: Match) -> str | None:
    """Otherwise the code under work ran the query."""
    return match.subject if any(client in match.command for client in _CLIENTS) else None


def _names(facts: Facts) -> Advice:
    # One server often goes by several names, so the key leaves the host out.
    fact = f"Guessed names of tables and columns fail in the database {facts.where}."
    return Advice(fact, "Read its schema before you write a query.", "database:names")


CAUSES = (
    Cause(
        "database",
        "absence",
        (
            *("relation {} does not exist", "column {} does not exist", "no such table: {}", "no such column: {}"),
            *("unknown column {}", "table {} doesn't exist"),
        ),
        sample=("sqlite3 db 'select * from order'", "Error: no such table: order"),
        subject=_by_a_client,
        advice=_names,
        lacks="name",
        fixes=("operands", "word", "options"),
    ),
    Cause(
        "database-login",
        "absence",
        (
            *("database {} does not exist", "role {} does not exist", "unknown database {}"),
            "peer authentication failed for user {}",
        ),
        sample=("psql -U shop", 'psql: error: FATAL:  role "shop" does not exist'),
        subject=_by_a_client,
        advice=lambda facts: Advice(
            f"{code(facts.program)} cannot log in {facts.where} with {facts.named()}.", key="database:login"
        ),
        fixes=(*HOW_IT_IS_RUN, "options"),
    ),
)
