"""openclaw-reflect's `.reflect/`: an entry for each failure that recurred, with a fix only where one was accepted."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from self_improve.exchange.batch import Batch, Find, key_of, quoted, redacted_line, scope_of
from self_improve.store.disk import json_lines, places
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.workspace import Project

NAME = "reflect"
Json = dict[str, Any]

_FILES = ("outcomes.jsonl", "patterns.json", "proposals.json", "pending.json", "applied.jsonl")
_NO_ERROR = re.compile(r"(?i)\W*(?:unknown(?:[ _]error)?|null|none|undefined|no[ _]error(?:[ _]pattern)?)?\W*")
_ASKS_FOR_A_NOTE = re.compile(
    r"(?i)\W*(?:please |consider )?(?:add|append|insert|write|record|document|create)\w* (?:[\w-]+ ){0,3}?"
    r"(?:note|reminder|guidance|learning|lesson)s?\b[^:]*"
)
_SAYS_NOTHING = re.compile(
    r"(?i)\W*(?:none|n/?a|null|no (?:changes?|modifications?)(?: needed)?|(?:just )?(?:retry|try again)(?: \w+){0,2}"
    r"|be (?:more )?careful|(?:todo|tbd|investigate|document (?:the|this))\b.*|)\W*"
)
_TURNED_DOWN = {"rejected": "discarded", "rejected_by_operator": "discarded", "reverted": "revoked"}


@dataclass
class _Failure:
    tool: str
    error: str
    file: str
    command: str = ""
    recurs: bool = False
    sessions: list[str] = field(default_factory=list)
    """One for each failed call in the log."""
    advice: dict[str, str] = field(default_factory=dict)
    """Each proposed change, and the status that it gives an entry."""


def locate(path: Path) -> Path | None:
    folder = path.parent if path.name in _FILES else path / ".reflect" if (path / ".reflect").is_dir() else path
    return folder if folder.name == ".reflect" or any((folder / name).is_file() for name in _FILES[:3]) else None


def read(path: Path, project: Project) -> Batch:
    batch = Batch(NAME, path)
    if path.name == ".reflect":  # A copy under another name says nothing about its project.
        project = Project(places.main_checkout(places.find_checkout(str(path.parent))))
    failures: dict[tuple[str, str], _Failure] = {}
    _proposals(batch, failures)
    for pattern in _array(batch, "patterns.json"):
        if failure := _failure(batch, failures, pattern, "patterns.json"):
            failure.recurs = True
    for row in _rows(batch, "outcomes.jsonl"):
        if row.get("outcome") != "error":
            batch.skipped["calls that worked" if row.get("outcome") == "success" else "unknown outcomes"] += 1
        elif failure := _failure(batch, failures, row, "outcomes.jsonl"):
            failure.sessions.append(redacted_line(row.get("session")))
    for failure in failures.values():
        if failure.recurs or len(set(failure.sessions)) > 1:
            batch.finds += [_find(failure, fix, project) for fix in failure.advice or [""]]
        else:
            batch.skipped["failures in one session, with no fix"] += len(failure.sessions)
    return batch


def _proposals(batch: Batch, failures: dict[tuple[str, str], _Failure]) -> None:
    applied = {redacted_line(row.get("proposal_id")): row for row in _rows(batch, "applied.jsonl")}
    waiting = {redacted_line(record.get("id")): record for record in _array(batch, "pending.json")}
    listed = [(record, "proposals.json") for record in _array(batch, "proposals.json")]
    names = {redacted_line(record.get("id")) for record, _ in listed}
    listed += [(record, "pending.json") for name, record in waiting.items() if name not in names]
    for name in applied.keys() - names - waiting.keys():  # Its proposal is gone, but it names the pattern.
        tool, _, error = redacted_line(applied[name].get("pattern_key")).partition("::")
        listed.append(({"id": name, "tool": tool, "error_pattern": error}, "applied.jsonl"))
    for proposal, file in sorted(listed, key=lambda pair: redacted_line(pair[0].get("id"))):
        name, status = redacted_line(proposal.get("id")), redacted_line(proposal.get("status"))
        failure = _failure(batch, failures, proposal, file)
        if not failure:
            continue
        failure.recurs, change = True, applied.get(name, {})
        fix = _advice(proposal, change)
        is_accepted = change or status == "applied" or (status == "approved" and name not in waiting)
        if fix:
            turned_down = _TURNED_DOWN.get("reverted" if change.get("reverted_at") else status)
            failure.advice[fix] = turned_down or ("resolved" if is_accepted else "discarded")
        else:
            batch.skipped["placeholders for a lesson"] += 1


def _advice(proposal: Json, change: Json) -> str:
    evaluation, hypothesis = (
        part if isinstance(part := proposal.get(name), dict) else {} for name in ("evaluation", "hypothesis")
    )
    modification = redacted_line(evaluation.get("modification"))
    if lead := _ASKS_FOR_A_NOTE.match(modification):  # A model goes on to say what the note is; the template doesn't.
        modification = modification[lead.end() + 1 :].strip()
    learning = re.search(r"\*\*Learning:\*\*(.*?)(?:\*\*Success criteria|$)", redacted_line(change.get("content")))
    texts = (modification, learning[1].strip() if learning else "", redacted_line(hypothesis.get("proposed_change")))
    return next((text for text in texts if not _ASKS_FOR_A_NOTE.match(text) and not _SAYS_NOTHING.fullmatch(text)), "")


def _failure(batch: Batch, failures: dict[tuple[str, str], _Failure], record: Json, file: str) -> _Failure | None:
    tool, error = redacted_line(record.get("tool")) or "unknown", redacted_line(record.get("error_pattern"))
    if _NO_ERROR.fullmatch(error):
        batch.skipped["failures with no error text"] += 1
        return None
    failure = failures.setdefault((tool, error[:80].rstrip()), _Failure(tool, error, file))
    samples = record.get("sample_inputs")
    sample = redacted_line(samples[-1] if isinstance(samples, list) and samples else record.get("input_summary"))
    inner = re.match(r'\{ ?"command": ?"((?:[^"\\]|\\.)*)', sample)  # Cut short, so no longer JSON.
    failure.command = failure.command or (inner[1].replace('\\"', '"') if inner else sample)
    return failure


def _find(failure: _Failure, fix: str, project: Project) -> Find:
    metadata = {"Source": "inferred" if fix else "observed", **scope_of(project.name, project.ids[0])}
    draft = Draft(
        kind="error",
        title=f"{failure.tool[:40]} kept failing",
        status=failure.advice.get(fix, "pending"),
        summary=f"{quoted(failure.tool, 40)} kept failing with {quoted(failure.error, 160)}.",
        fix=fix,
        error=quoted(failure.error),
        metadata=metadata | {"Command": quoted(failure.command)},
    )
    key = key_of(NAME, project.ids[-1], failure.tool, failure.error[:80], fix)
    return Find(draft, key, f".reflect/{failure.file}", project)


def _array(batch: Batch, name: str) -> list[Json]:
    file = batch.path / name
    try:
        records = json.loads(batch.text_of(file).strip() or "[]")
    except (ValueError, RecursionError) as error:
        batch.cannot_read(file, getattr(error, "lineno", 0), "not valid JSON, so none of the file was read")
        return []
    if not isinstance(records, list):
        batch.cannot_read(file, 1, "expected a list in [ ], so none of the file was read")
        return []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            batch.cannot_read(file, 0, f"item {number} is not an object")
    return [record for record in records if isinstance(record, dict)]


def _rows(batch: Batch, name: str) -> Iterator[Json]:
    for number, line in enumerate(batch.text_of(batch.path / name).split("\n"), 1):
        if (row := json_lines.parse(line.encode())) is not None:
            yield row
        elif line.strip():
            batch.cannot_read(batch.path / name, number, "not a JSON record")
