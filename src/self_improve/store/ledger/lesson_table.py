"""The ledger's lessons. `apply` is the only way in which one comes, changes its words or its evidence, or ends."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple
from typing import Any

from self_improve.events.event import origin_of
from self_improve.store.ledger import lesson_rows, links
from self_improve.store.ledger.cells import Sql
from self_improve.store.ledger.lesson import Author, Evidence, FoundBy, Lesson, Trial, Words
from self_improve.store.ledger.lesson_rows import EVIDENCE_COLUMNS, cells
from self_improve.store.ledger.requests import Add, Attach, Merge, Request, Retire, Reword

_STANDS = "ending IN ('', 'outgrown')"
"""Any other has ended, and only waits for its entry to be taken away."""


class Lessons:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self.has_changed = False
        """Since the hooks' indexes were last told."""

    def apply(self, request: Request) -> int:
        """Returns the id of the lesson that the request is about. A drain then brings its entry in line."""
        match request:
            case Add():
                self.has_changed = True
                return self._sql.insert("lessons", cells(vars(request.words.alone())) | {"author": request.author})
            case Attach():
                self._attach(request)
            case Reword():
                self._reword(request)
            case Merge():
                self._merge(request)
            case Retire():
                self._retire(request)
        return request.lesson

    def _attach(self, request: Attach) -> None:
        before, after = set(request.instead_of), set(request.evidence)
        gone = before - after
        rows = {(links.link(item.session, item.event), item.found_by, item.key) for item in gone}
        for row in rows:
            query = "DELETE FROM evidence WHERE lesson = ? AND link = ? AND found_by = ? AND key = ?"
            self._sql.run(query, request.lesson, *row)
        new = after - before
        if rows:  # One event can be in a lesson twice, and both have just gone.
            new |= {item for item in after if (links.link(item.session, item.event), item.found_by, item.key) in rows}
        for item in sorted(new):
            own = {"lesson": request.lesson, "link": links.link(item.session, item.event)}
            self._sql.insert("evidence", item._asdict() | own)
        self._note_citations(gone | new)
        if gone or new:
            self.set_due(request.lesson)

    def _note_citations(self, evidence: Iterable[Evidence]) -> None:
        """What the judge cites draws the sightings of the same episode or the same error to its lesson."""
        for item in evidence:
            if item.found_by == "judge":
                own = links.of_an_episode(item.session, item.event, item.prompt_id, item.signature)
                links.note_changed(self._sql, own)

    def _reword(self, request: Reword) -> None:
        (standing,) = self._where("id = ?", request.lesson, with_evidence=False)
        words = request.words.alone()
        if request.author < standing.author or (request.author, words) == (standing.author, standing.words):
            return
        if words.key != standing.words.key:  # It has another fix now, of which the trials say nothing.
            self._sql.run("DELETE FROM trials WHERE lesson = ?", standing.id)
        self._sql.update("lessons", standing.id, cells(vars(words)) | {"author": request.author})
        if words.everywhere != standing.words.everywhere:
            self._note_citations(self.get(standing.id).evidence)
        self.set_due(standing.id)

    def _merge(self, request: Merge) -> None:
        ending, staying = self.get(request.lesson), self.get(request.into)
        if ending.words.summary != staying.words.summary:
            self._sql.run("UPDATE evidence SET is_quoted = 0 WHERE lesson = ? AND found_by = 'judge'", ending.id)
        self._sql.run("UPDATE evidence SET lesson = ? WHERE lesson = ?", staying.id, ending.id)
        self._note_citations(ending.evidence)
        self.set_due(staying.id)
        if ending.entry_id and (ending.file, ending.entry_id) == (staying.file, staying.entry_id):
            self._sql.update("lessons", staying.id, {"is_vouched": staying.is_vouched or ending.is_vouched})
            self.drop(ending.id)
        else:
            self._sql.update("lessons", ending.id, {"successor": staying.id})
            self._retire(Retire(ending.id, "merged"))

    def _retire(self, request: Retire) -> None:
        if not self.get(request.lesson).entry_id:
            self.drop(request.lesson)
            return
        self._sql.update("lessons", request.lesson, {"ending": request.ending})
        self.set_due(request.lesson)

    def drop(self, lesson: int) -> None:
        """Leaves nothing of it but the id of its entry, which no other may get."""
        self._note_citations(self.evidence_of(lesson, "judge"))
        for table in ("evidence", "trials"):
            self._sql.run(f"DELETE FROM {table} WHERE lesson = ?", lesson)
        self._sql.run("DELETE FROM lessons WHERE id = ?", lesson)
        self.has_changed = True

    def set_due(self, lesson: int) -> None:
        """The next drain decides whether it deserves an entry, and brings that in line."""
        self._sql.update("lessons", lesson, {"is_due": True})
        self.has_changed = True

    def set_filed(self, lesson: int) -> None:
        self._sql.update("lessons", lesson, {"is_due": False})

    def set_entry(self, lesson: Lesson) -> None:
        """Stores which entry it has, and what was written there."""
        names = ("file", "entry_id", "written", "filed_until", "is_vouched", "ending")
        self._sql.update("lessons", lesson.id, cells({name: getattr(lesson, name) for name in names}))
        if lesson.entry_id:
            self.reserve(lesson.entry_id)
        self.has_changed = True

    def add_for_an_entry(self, words: Words, file: str, entry_id: str, is_vouched: bool = False) -> Lesson:
        """Adds the row of an entry that has the user's own words. Of `words`, only the kind and the place count."""
        lesson = Lesson(self.apply(Add(words, Author.USER)), Author.USER, words, file, entry_id, is_vouched=is_vouched)
        self.set_entry(lesson)
        return lesson

    def move(self, old: str, old_repo: str, new: str, new_repo: str) -> None:
        """A project's folder has moved. The lessons of another repository at the old path stay."""
        inside, moved_to = os.path.join(old, ""), os.path.join(new, "")
        for lesson in self._where("project = '' OR (project = ? AND repo = ?)", old, old_repo, with_evidence=False):
            if lesson.file.startswith(inside):
                self._sql.update("lessons", lesson.id, {"file": moved_to + lesson.file.removeprefix(inside)})
        old_start, new_start = f"{origin_of(old, old_repo)}|", f"{origin_of(new, new_repo)}|"
        for number, key in self._sql.rows("SELECT rowid, key FROM evidence WHERE project = ?", old):
            if key.startswith(old_start):
                self._sql.update("evidence", number, {"key": new_start + key.removeprefix(old_start)})
        self._sql.run("UPDATE lessons SET is_due = 1 WHERE project = ? AND repo = ?", old, old_repo)
        for table in ("lessons", "evidence"):
            query = f"UPDATE {table} SET project = ?, repo = ? WHERE project = ? AND repo = ?"
            self._sql.run(query, new, new_repo, old, old_repo)
        self.has_changed = True

    def reserve(self, entry_id: str) -> None:
        self._sql.run("INSERT OR IGNORE INTO entry_ids VALUES (?)", entry_id)

    def entry_ids(self) -> set[str]:
        """All that were ever given here, so that a rule's marker or a note never comes to mean another lesson."""
        return {entry_id for (entry_id,) in self._sql.rows("SELECT entry_id FROM entry_ids")}

    def set_trials(self, session: str, trials: Iterable[tuple[int, Trial]]) -> None:
        """Each with the id of its lesson."""
        own = "FROM trials WHERE session = ? AND NOT is_archived"
        old = set(map(tuple, self._sql.rows(f"SELECT lesson, session, kind, time, count {own}", session)))
        new = {(lesson, *astuple(trial)) for lesson, trial in trials}
        if old == new:
            return
        self._sql.run(f"DELETE {own}", session)
        for row in sorted(new):
            self._sql.run("INSERT INTO trials (lesson, session, kind, time, count) VALUES (?, ?, ?, ?, ?)", *row)
        for lesson in {row[0] for row in old ^ new}:
            self.set_due(lesson)

    def get(self, lesson: int) -> Lesson:
        return self._where("id = ?", lesson)[0]

    def find(self, lesson: int) -> Lesson | None:
        """None if it has ended."""
        return next(iter(self._where(f"id = ? AND {_STANDS}", lesson)), None)

    def all(self, with_ended: bool = False, with_evidence: bool = True) -> list[Lesson]:
        return self._where("1" if with_ended else _STANDS, with_evidence=with_evidence)

    def candidates(self, reason: str | None = None) -> list[Lesson]:
        """All, or those that were kept for one reason."""
        waits = "entry_id = '' AND EXISTS (SELECT 1 FROM evidence WHERE lesson = id)"
        if reason is None:
            return self._where(waits)
        return self._where(f"{waits} AND reason = ?", reason)

    def due(self) -> list[Lesson]:
        return self._where("is_due")

    def vouched(self) -> list[Lesson]:
        """Those whose entries somebody wrote or edited with one of our commands."""
        return self._where(f"is_vouched AND {_STANDS}")

    def in_file(self, file: str, with_evidence: bool = True) -> list[Lesson]:
        return self._where("file = ? AND entry_id != ''", file, with_evidence=with_evidence)

    def of_entry(self, file: str, entry_id: str) -> list[Lesson]:
        """Several only while the id has passed to a namesake, as when a synced file was replaced."""
        return self._where(f"file = ? AND entry_id = ? AND {_STANDS}", file, entry_id)

    def of_session(self, session: str) -> list[Lesson]:
        return self._where(f"id IN (SELECT lesson FROM evidence WHERE session = ?) AND {_STANDS}", session)

    def events_in(self, session: str) -> set[str]:
        """The ids of a session's events that are evidence."""
        return {event for (event,) in self._sql.rows("SELECT event FROM evidence WHERE session = ?", session)}

    def files(self) -> list[str]:
        return [file for (file,) in self._sql.rows("SELECT DISTINCT file FROM lessons WHERE file != ''")]

    def by_ids(self, ids: Collection[int]) -> dict[int, Lesson]:
        listed = ", ".join(str(int(lesson)) for lesson in ids)
        return {lesson.id: lesson for lesson in self._where(f"id IN ({listed})")}

    def evidence_of(self, lesson: int, found_by: FoundBy) -> list[Evidence]:
        return [item for _, item in self._evidence("lesson = ? AND found_by = ?", lesson, found_by)]

    def evidence_to_group_again(self) -> list[tuple[int, Evidence]]:
        """What the rules found in the episodes whose links have changed, each with its lesson."""
        return self._evidence("link IN (SELECT link FROM changed_links) AND found_by = 'rules'")

    def citations(self, sessions: Collection[str], signatures: Collection[str]) -> list[tuple[int, Evidence]]:
        """What the judge cited in these sessions, or with these errors, each with its lesson."""
        found = set()
        for column, values in (("session", sessions), ("signature", signatures)):
            query = f"SELECT lesson, {EVIDENCE_COLUMNS} FROM evidence WHERE found_by = 'judge' AND {column} IN ({{}})"
            found |= set(_with_lessons(self._sql.rows_for(query, list(values))))
        return sorted(found)

    def _evidence(self, condition: str, *values: object) -> list[tuple[int, Evidence]]:
        query = f"SELECT lesson, {EVIDENCE_COLUMNS} FROM evidence WHERE {condition} ORDER BY time, event, rowid"
        return _with_lessons(self._sql.rows(query, *values))

    def _where(self, condition: str, *values: object, with_evidence: bool = True) -> list[Lesson]:
        return lesson_rows.read(self._sql, condition, values, with_evidence)


def _with_lessons(rows: list[Sequence[Any]]) -> list[tuple[int, Evidence]]:
    return [(lesson, Evidence._make(values)) for lesson, *values in rows]
