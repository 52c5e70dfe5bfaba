"""Gives each lesson one id and one row of typed columns, with its evidence and its trials in rows that point to it."""

from __future__ import annotations

import ast
import sqlite3
from contextlib import suppress
from typing import Any

from self_improve.events import codec
from self_improve.events.digest import digest
from self_improve.store.ledger.cells import Sql
from self_improve.store.ledger.links import link
from self_improve.text.shell.safety import is_unsafe

Json = dict[str, Any]

_TABLES = """
ALTER TABLE lessons RENAME TO json_lessons;
ALTER TABLE sightings RENAME TO json_sightings;
ALTER TABLE trials RENAME TO json_trials;
DROP INDEX sightings_by_session;
DROP INDEX trials_by_session;
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT, author INTEGER NOT NULL,
    kind TEXT, key TEXT, project TEXT, repo TEXT, everywhere INTEGER, paths TEXT, folder TEXT,
    title TEXT, summary TEXT, fix TEXT, line TEXT, rule TEXT, "check" TEXT, bad TEXT, good TEXT,
    replacement TEXT, source TEXT, reason TEXT, facts TEXT, quotes_output INTEGER, is_unsafe INTEGER,
    session TEXT, event TEXT, fix_event TEXT, time REAL, host TEXT, signature TEXT, context TEXT, error TEXT,
    file TEXT DEFAULT '', entry_id TEXT DEFAULT '', written TEXT DEFAULT '{}', filed_until REAL DEFAULT 0,
    is_vouched INTEGER DEFAULT 0, is_due INTEGER DEFAULT 1, ending TEXT DEFAULT '', successor INTEGER DEFAULT 0
);
CREATE INDEX lessons_by_entry ON lessons (file, entry_id);
CREATE INDEX lessons_due ON lessons (id) WHERE is_due;
CREATE INDEX candidates_by_reason ON lessons (reason) WHERE entry_id = '';
CREATE TABLE evidence (
    lesson INTEGER NOT NULL, link INTEGER NOT NULL, found_by TEXT, session TEXT, event TEXT, time REAL,
    project TEXT, repo TEXT, kind TEXT, key TEXT, signature TEXT, prompt_id TEXT, fix_event TEXT,
    context TEXT, error TEXT, folder TEXT, source TEXT, host TEXT,
    cost INTEGER, sessions_needed INTEGER, unattended INTEGER, is_quoted INTEGER
);
CREATE INDEX evidence_by_lesson ON evidence (lesson, time, event);
CREATE INDEX evidence_by_link ON evidence (link);
CREATE INDEX evidence_by_session ON evidence (session);
CREATE INDEX citations_by_signature ON evidence (signature) WHERE found_by = 'judge';
CREATE TABLE trials (
    lesson INTEGER NOT NULL, session TEXT, kind TEXT, time REAL, count INTEGER, is_archived INTEGER DEFAULT 0
);
CREATE INDEX trials_by_lesson ON trials (lesson, time, kind);
CREATE INDEX trials_by_session ON trials (session);
CREATE TABLE entry_ids (entry_id TEXT PRIMARY KEY);
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, data TEXT,
    is_archived INTEGER DEFAULT 0, is_linked INTEGER DEFAULT 0
);
CREATE INDEX sightings_by_session ON sightings (session);
CREATE INDEX sightings_unlinked ON sightings (id) WHERE NOT is_linked;
CREATE TABLE links (link INTEGER, sighting INTEGER, PRIMARY KEY (link, sighting)) WITHOUT ROWID;
CREATE INDEX links_by_sighting ON links (sighting);
CREATE TABLE topics (term INTEGER, sighting INTEGER, size INTEGER, PRIMARY KEY (term, sighting)) WITHOUT ROWID;
CREATE INDEX topics_by_sighting ON topics (sighting);
CREATE TABLE changed_links (link INTEGER PRIMARY KEY);
CREATE TABLE unfinished_migrations (name TEXT PRIMARY KEY)
"""
_OLD_TABLES = ("json_lessons", "json_sightings", "old_sightings", "json_trials", "old_trials", "rulings")
_OF_BOTH: Json = {
    **dict.fromkeys("session event project repo kind signature fix_event context error folder".split(), ""),
    "time": 0,
    "source": "observed",
    "host": "claude",
}
_WORDS: Json = {
    **_OF_BOTH,
    **dict.fromkeys("key title summary fix line rule check bad good paths reason".split(), ""),
    **dict.fromkeys(("everywhere", "quotes_output", "is_unsafe"), False),
    "replacement": None,
}
_EVIDENCE: Json = {**_OF_BOTH, "prompt_id": "", "cost": 1, "sessions_needed": 1, "unattended": False}
_RULES, _JUDGE, _USER = 1, 2, 3
_JUDGED = "the judge worded it"


def migrate(connection: sqlite3.Connection) -> None:
    sql = Sql(connection)
    for statement in _TABLES.split(";"):
        sql.run(statement)
    _copy_sightings(sql)
    converter = _Converter(sql)
    for same_entry in _by_entry(_old_lessons(sql)):
        converter.add(same_entry)
    converter.add_trials()
    _add_what_was_logged(sql)
    _reserve_entry_ids(sql)
    sql.run("INSERT OR IGNORE INTO changed_links SELECT link FROM evidence")
    for table in _OLD_TABLES:
        sql.run(f"DROP TABLE {table}")


def _copy_sightings(sql: Sql) -> None:
    for (data,) in sql.rows("SELECT data FROM old_sightings"):
        seen = codec.loads(data)
        sql.insert("sightings", {"session": seen["session"], "data": data, "is_archived": True})
        if not seen.get("reason"):
            sql.run("INSERT OR IGNORE INTO unfinished_migrations VALUES ('sightings_without_reasons')")
    sql.run("INSERT INTO sightings (session, data) SELECT session, data FROM json_sightings")


def _old_lessons(sql: Sql) -> list[Json]:
    """With those that the judge had worded, and that a killed drain had not stored yet."""
    lessons = {key: codec.loads(data) for key, data in sql.rows("SELECT key, data FROM json_lessons ORDER BY rowid")}
    rulings: dict[str, list[Json]] = {}
    for (data,) in sql.rows("SELECT data FROM rulings"):
        seen = codec.loads(data)
        rulings.setdefault(_scoped_key(seen), []).append(seen)
    for key, cited in rulings.items():
        best = max(cited, key=lambda seen: seen.get("sessions_needed", 1))
        lesson = lessons.setdefault(key, {"key": key, "best": best, "sightings": []})
        if (lesson["best"]["summary"], lesson["best"].get("fix")) != (best["summary"], best.get("fix")):
            lesson["best"] = best
        others = [seen for seen in lesson["sightings"] if seen.get("reason") != _JUDGED]
        lesson["sightings"] = [*cited, *others]
    return list(lessons.values())


def _scoped_key(seen: Json) -> str:
    origin = f"{seen['project']}#{seen['repo']}" if seen.get("repo") else seen["project"]
    return f"{'' if seen.get('everywhere') else origin}|{seen['key']}"


def _by_entry(lessons: list[Json]) -> list[list[Json]]:
    """Those of one entry together, and first the one that it was written from."""
    groups: dict[tuple[str, str], list[Json]] = {}
    for lesson in lessons:
        name = (lesson["file"], lesson["entry_id"]) if lesson.get("entry_id") else ("", lesson["key"])
        groups.setdefault(name, []).append(lesson)
    return [sorted(group, key=lambda old: (not old.get("written"), _is_logged(old))) for group in groups.values()]


def _is_logged(lesson: Json) -> bool:
    return bool(lesson["key"].startswith("logged|"))


class _Converter:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self._ids: dict[str, int] = {}
        self._accepted = {subject for (subject,) in sql.rows("SELECT subject FROM verdicts WHERE verdict")}
        self._approved = set()
        for (data,) in sql.rows("SELECT data FROM changes"):
            change = codec.loads(data)
            about = change["proposal"]
            if (change["by"], change["state"]) == ("user", "applied") and about["kind"] in ("rule", "guard", "skill"):
                self._approved.add((about["entry_file"], about["entry_id"]))

    def add(self, same_entry: list[Json]) -> None:
        first = same_entry[0]
        number = self._sql.insert("lessons", self._row(first))
        for old in same_entry:
            self._ids[old["key"]] = number
            for seen in old["sightings"]:
                for found_by in self._finders(old, seen):
                    self._add_evidence(number, found_by, seen, first["best"])
        latest = "SELECT coalesce(max(time), 0) FROM evidence WHERE lesson = ?1"
        self._sql.run(f"UPDATE lessons SET filed_until = ({latest}) WHERE id = ?1", number)

    def _row(self, old: Json) -> Json:
        best, written = old["best"], old.get("written", {})
        row = {name: best.get(name, default) for name, default in _WORDS.items()}
        row["facts"] = codec.dumps(best.get("facts", {}))
        row |= {"file": old.get("file", ""), "entry_id": old.get("entry_id", "")}
        row["written"] = codec.dumps(written and {"title": best["title"], **written})
        row["author"] = _JUDGE if row["reason"] == _JUDGED else _RULES
        if row["entry_id"] and not row["reason"]:  # A release that kept no reasons did not note these two either.
            row["quotes_output"] = row["kind"] == "error" and row["summary"] not in row["rule"]
            row["is_unsafe"] = is_unsafe(row["fix"])
        if _is_logged(old) or self._is_kept(old):
            row["author"] = _USER
        return row

    def _is_kept(self, old: Json) -> bool:
        """A release that kept no reasons learned it, and the user has approved or edited its words."""
        if old["key"].startswith("earlier|"):
            return True
        if old["best"].get("reason") or not old.get("entry_id"):
            return False
        is_accepted = old["key"] in self._accepted or f"advice:{digest(old['best'].get('fix', ''))}" in self._accepted
        return is_accepted or (old["file"], old["entry_id"]) in self._approved

    def _finders(self, old: Json, seen: Json) -> list[str]:
        """By a `rules` row the next drain finds the lesson again. An `earlier` row stays whatever the rules find."""
        if _is_logged(old):
            return ["log"]
        if seen.get("reason") == _JUDGED:
            return ["judge"]
        if old["key"].startswith("earlier|"):
            return ["earlier"]
        return ["earlier", "rules"] if self._is_kept(old) else ["rules"]

    def _add_evidence(self, lesson: int, found_by: str, seen: Json, best: Json) -> None:
        row = {name: seen.get(name, default) for name, default in _EVIDENCE.items()}
        row |= {"lesson": lesson, "link": link(seen["session"], seen["event"]), "found_by": found_by}
        row["key"] = _scoped_key(seen) if found_by == "rules" else ""
        row["is_quoted"] = (seen["summary"], seen.get("fix")) == (best["summary"], best.get("fix"))
        self._sql.insert("evidence", row)

    def add_trials(self) -> None:
        query = "SELECT key, data, 1 FROM old_trials UNION ALL SELECT key, data, 0 FROM json_trials"
        for key, data, is_archived in self._sql.rows(query):
            lesson = self._ids.get(key) or self._ids.get(f"earlier|{key}")
            if lesson:
                self._sql.insert("trials", codec.loads(data) | {"lesson": lesson, "is_archived": is_archived})


def _add_what_was_logged(sql: Sql) -> None:
    """A verdict `wrote:FILE:ID` said that somebody wrote that entry here with one of our commands."""
    for subject, holds in sql.rows("SELECT subject, verdict FROM verdicts WHERE subject GLOB 'wrote:*'"):
        literal, _, entry_id = subject.removeprefix("wrote:").rpartition(":")
        sql.run("DELETE FROM verdicts WHERE subject = ?", subject)
        with suppress(ValueError, SyntaxError):  # `forget` may have blanked a part of the path.
            if holds:
                _vouch(sql, ast.literal_eval(literal), entry_id)


def _vouch(sql: Sql, file: str, entry_id: str) -> None:
    if not sql.run("UPDATE lessons SET is_vouched = 1 WHERE file = ? AND entry_id = ?", file, entry_id).rowcount:
        row = _WORDS | {"facts": "{}", "author": _USER, "is_vouched": True, "is_due": False}
        sql.insert("lessons", row | {"file": file, "entry_id": entry_id})


def _reserve_entry_ids(sql: Sql) -> None:
    sql.run("INSERT OR IGNORE INTO entry_ids SELECT entry_id FROM lessons WHERE entry_id != ''")
    sql.run("INSERT OR IGNORE INTO entry_ids SELECT id FROM copies")
