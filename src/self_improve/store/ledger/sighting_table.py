"""The ledger's sightings, and which of them have to be grouped again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable

from self_improve.events import codec
from self_improve.store.ledger import links
from self_improve.store.ledger.cells import Sql
from self_improve.store.ledger.lookup import IS_OF_THE_PROJECT
from self_improve.store.ledger.sighting import Sighting
from self_improve.store.ledger.tombstones import Tombstones

_ALL_THAT_IS_LINKED = """
    INSERT OR IGNORE INTO changed_links
    WITH RECURSIVE reached (link) AS (
        SELECT link FROM changed_links
        UNION
        SELECT next.link FROM reached JOIN links AS last USING (link) JOIN links AS next USING (sighting)
    )
    SELECT link FROM reached"""
_WHAT_FAILED = "json_extract(data, '$.facts.cause', '$.facts.subjects')"


class Sightings:
    def __init__(self, sql: Sql, tombstones: Tombstones) -> None:
        self._sql, self._tombstones = sql, tombstones

    def all(self) -> list[Sighting]:
        """In order of time."""
        return _in_order(self._where("1").values())

    def with_repairs(self) -> list[Sighting]:
        """In order of time."""
        query = "SELECT data FROM sightings WHERE json_extract(data, '$.repairs') IS NOT NULL"
        return _in_order(Sighting(**codec.loads(data)) for (data,) in self._sql.rows(query))

    def of_failures(self, project: str, met_in: Collection[str] | None = None) -> list[Sighting]:
        """In order of time. With `met_in`, only those of a cause and subjects that one of these sessions has met."""
        condition = f"json_extract(data, '$.kind') = 'error' AND {IS_OF_THE_PROJECT}"
        if met_in is not None:
            marks = ", ".join("?" * len(met_in))
            condition += f" AND {_WHAT_FAILED} IN (SELECT {_WHAT_FAILED} FROM sightings WHERE session IN ({marks}))"
        return _in_order(self._where(condition, codec.dumps(project), *(met_in or ())).values())

    def of_session(self, session: str) -> list[Sighting]:
        """Those of its archived events too."""
        return list(self._where("session = ?", session).values())

    def set_of_session(self, session: str, sightings: Iterable[Sighting]) -> None:
        """One that is as it was keeps its row, and is no reason to group anything again."""
        new = Counter(_encoded(seen) for seen in sightings if not self._tombstones.bar_sighting(seen))
        for number, data in self._sql.rows(
            "SELECT id, data FROM sightings WHERE session = ? AND NOT is_archived", session
        ):
            if new[data]:
                new[data] -= 1
            else:
                self._delete(number)
        for data in new.elements():
            self._sql.insert("sightings", {"session": session, "data": data})

    def add_archived(self, seen: Sighting) -> None:
        """For one that no events lie behind, so that learning its session again does not take it away."""
        self._sql.insert("sightings", {"session": seen.session, "data": _encoded(seen), "is_archived": True})

    def archive(self, session: str, matters: Callable[[Sighting], bool]) -> None:
        for number, seen in self._where("session = ? AND NOT is_archived", session).items():
            if matters(seen):
                self._sql.update("sightings", number, {"is_archived": True})
            else:
                self._delete(number)

    def revise_archived(self, revise: Callable[[Sighting], Sighting | None], session: str | None = None) -> None:
        """Those of one session, or of all. Where `revise` gives None, the sighting is deleted."""
        found = self._where("is_archived") if session is None else self._where("is_archived AND session = ?", session)
        for number, seen in found.items():
            revised = revise(seen)
            if revised != seen:
                self._delete(number)
                if revised:
                    self.add_archived(revised)

    def unlinked(self) -> dict[int, Sighting]:
        """By the numbers of their rows."""
        return self._where("NOT is_linked")

    def link(self, number: int, own_links: Collection[int], topic: Collection[int]) -> None:
        """Two statements are also linked if the topic of one holds that of the other, and is at most twice as large."""
        marks, size = ", ".join("?" * len(topic)), len(topic)
        query = f"""SELECT sighting FROM topics WHERE term IN ({marks}) GROUP BY sighting
                    HAVING count(*) = min(size, {size}) AND 2 * count(*) >= max(size, {size})"""
        alike = [other for (other,) in self._sql.rows(query, *topic)] if topic else []
        pairs = [(own, number) for own in own_links]
        for other in alike:
            shared = links.link("alike", str(other))
            pairs += [(shared, number), (shared, other)]
        for pair in pairs:
            self._sql.run("INSERT OR IGNORE INTO links VALUES (?, ?)", *pair)
        for term in topic:
            self._sql.run("INSERT OR IGNORE INTO topics VALUES (?, ?, ?)", term, number, size)
        links.note_changed(self._sql, own_links)
        self._sql.update("sightings", number, {"is_linked": True})

    def changed(self) -> list[Sighting]:
        """In order of time: all that a changed link leads to. Afterwards, all their links count as changed."""
        self._sql.run(_ALL_THAT_IS_LINKED)
        linked = "SELECT sighting FROM links WHERE link IN (SELECT link FROM changed_links)"
        return _in_order(self._where(f"id IN ({linked})").values())

    def note_grouped(self) -> None:
        self._sql.run("DELETE FROM changed_links")

    def group_all_again(self) -> None:
        """For whoever has changed or deleted rows behind this class's back."""
        for table in ("links", "topics", "changed_links"):
            self._sql.run(f"DELETE FROM {table}")
        self._sql.run("UPDATE sightings SET is_linked = 0")
        self._sql.run("INSERT OR IGNORE INTO changed_links SELECT link FROM evidence")

    def _where(self, condition: str, *values: object) -> dict[int, Sighting]:
        rows = self._sql.rows(f"SELECT id, data FROM sightings WHERE {condition} ORDER BY id", *values)
        return {number: Sighting(**codec.loads(data)) for number, data in rows}

    def _delete(self, number: int) -> None:
        self._sql.run("INSERT OR IGNORE INTO changed_links SELECT link FROM links WHERE sighting = ?", number)
        for table in ("links", "topics"):
            self._sql.run(f"DELETE FROM {table} WHERE sighting = ?", number)
        self._sql.run("DELETE FROM sightings WHERE id = ?", number)


def _encoded(seen: Sighting) -> str:
    return codec.dumps(seen.to_store())


def _in_order(sightings: Iterable[Sighting]) -> list[Sighting]:
    return sorted(sightings, key=lambda seen: (seen.time, seen.event))
