"""Reads lessons from their rows in the ledger, and turns their values into cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from self_improve.events import codec
from self_improve.store.ledger.cells import Sql, quoted
from self_improve.store.ledger.lesson import WORD_FIELDS, Author, Evidence, Lesson, Trial, Words

_OWN = ("id", "author", "file", "entry_id", "written", "filed_until", "is_vouched", "ending", "successor")
IN_JSON = ("written", "facts")
_FLAGS = ("everywhere", "quotes_output", "is_unsafe", "is_vouched")
_PREFERRED_LAST = ("earlier", "log", "rules", "judge")
"""Where one event is evidence twice, the row of the later of these counts."""
EVIDENCE_COLUMNS = quoted(Evidence._fields)


def cells(values: dict[str, Any]) -> dict[str, object]:
    return {name: codec.dumps(value) if name in IN_JSON else value for name, value in values.items()}


def read(sql: Sql, condition: str, values: Sequence[object], with_evidence: bool = True) -> list[Lesson]:
    """The oldest first."""
    query = f"SELECT {quoted((*_OWN, *WORD_FIELDS))} FROM lessons WHERE {condition} ORDER BY id"
    lessons = [_lesson(row) for row in sql.rows(query, *values)]
    if with_evidence:
        by_id = {lesson.id: lesson for lesson in lessons}
        _add_evidence(sql, by_id)
        _add_trials(sql, by_id)
    return lessons


def _lesson(row: Sequence[Any]) -> Lesson:
    values = dict(zip((*_OWN, *WORD_FIELDS), row, strict=True))
    for name in IN_JSON:
        values[name] = codec.loads(values[name])
    for name in _FLAGS:
        values[name] = bool(values[name])
    own = {name: values.pop(name) for name in _OWN}
    own["author"] = Author(own["author"])
    return Lesson(words=Words(**values), **own)


def _add_evidence(sql: Sql, lessons: dict[int, Lesson]) -> None:
    query = (
        f"SELECT {EVIDENCE_COLUMNS}, lesson FROM evidence WHERE lesson IN ({{}}) ORDER BY lesson, time, event, rowid"
    )
    for row in sql.rows_for(query, list(lessons)):
        lessons[row[-1]].evidence.append(Evidence._make(row[:-1]))
    for lesson in lessons.values():
        if len({(item.session, item.event) for item in lesson.evidence}) < len(lesson.evidence):
            lesson.evidence = _each_event_once(lesson.evidence)


def _each_event_once(evidence: list[Evidence]) -> list[Evidence]:
    ranked = sorted(evidence, key=lambda item: _PREFERRED_LAST.index(item.found_by))
    distinct = {(item.session, item.event): item for item in ranked}
    return sorted(distinct.values(), key=lambda item: (item.time, item.event))


def _add_trials(sql: Sql, lessons: dict[int, Lesson]) -> None:
    query = "SELECT lesson, session, kind, time, count FROM trials WHERE lesson IN ({}) ORDER BY lesson, time, kind"
    for lesson, *values in sql.rows_for(query, list(lessons)):
        lessons[lesson].trials.append(Trial(*values))
