"""A link is a number that sightings share if one can bear on how another is grouped."""

from __future__ import annotations

from collections.abc import Iterable

from self_improve.events.digest import number
from self_improve.store.ledger.cells import Sql


def link(*parts: str) -> int:
    return number(" ".join(parts)) >> 1  # SQLite's integers have a sign.


def of_an_episode(session: str, event: str, prompt_id: str, signature: str) -> set[int]:
    found = {link(session, event), link(session, prompt_id or event)}
    if signature:
        found.add(link(signature))
    return found


def note_changed(sql: Sql, links: Iterable[int]) -> None:
    for changed in links:
        sql.run("INSERT OR IGNORE INTO changed_links VALUES (?)", changed)
