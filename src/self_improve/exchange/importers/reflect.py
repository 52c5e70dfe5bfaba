"""openclaw-reflect's `.reflect/`: an entry for each failure that recurred, with a fix only where one was accepted."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from self_improve.exchange.batch import Find, Haul, key_of, quoted, scope_of, words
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


def read(path: Path, project: Project) -> Haul:
    haul = Haul(NAME, path)
    if path.name == ".reflect":  # A copy under another name says nothing about its project.
        project = Project(places.main_checkout(places.find_checkout(str(path.parent))))
    failures: dict[tuple[str, str], _Failure] = {}
    _proposals(haul, failures)
    for pattern in _array(haul, "patterns.json"):
        if failure := _failure(haul, failures, pattern, "patterns.json"):
            failure.recurs = True
    for row in _rows(haul, "outcomes.jsonl"):
        if row.get("outcome") != "error":
            haul.skipped["calls that worked" if row.get("outcome") == "success" else "unknown outcomes"] += 1
        elif failure := _failure(haul, failures, row, "outcomes.jsonl"):
            failure.sessions.append(words(row.get("session")))
    for failure in failures.values():
        if failure.recurs or len(set(failure.sessions)) > 1:
            haul.finds += [_find(failure, fix, project) for fix in failure.advice or [""]]
        else:
            haul.skipped["failures in one session, with no fix"] += len(failure.sessions)
    return haul


def _proposals(haul: Haul, failures: dict[tuple[str, str], _Failure]) -> None:
    applied = {words(row.get("proposal_id")): row for row in _rows(haul, "applied.jsonl")}
    waiting = {words(it.get("id")): it for it in _array(haul, "pending.json")}
    listed = [(it, "proposals.json") for it in _array(haul, "proposals.json")]
    names = {words(it.get("id")) for it, _ in listed}
    listed += [(it, "pending.json") for name, it in waiting.items() if name not in names]
    for name in applied.keys() - names - waiting.keys():  # Its proposal is gone, but it names the pattern.
        tool, _, error = words(applied[name].get("pattern_key")).partition("::")
        listed.append(({"id": name, "tool": tool, "error_pattern": error}, "applied.jsonl"))
    for proposal, file in sorted(listed, key=lambda pair: words(pair[0].get("id"))):
        name, status = words(proposal.get("id")), words(proposal.get("status"))
        failure = _failure(haul, failures, proposal, file)
        if not failure:
            continue
        failure.recurs, change = True, applied.get(name, {})
        fix = _advice(proposal, change)
        is_accepted = change or status == "applied" or (status == "approved" and name not in waiting)
        if fix:
            verdict = _TURNED_DOWN.get("reverted" if change.get("reverted_at") else status)
            failure.advice[fix] = verdict or ("resolved" if is_accepted else "discarded")
        else:
            haul.skipped["placeholders for a lesson"] += 1


def _advice(proposal: Json, change: Json) -> str:
    evaluation, hypothesis = (
        part if isinstance(part := proposal.get(name), dict) else {} for name in ("evaluation", "hypothesis")
    )
    modification = words(evaluation.get("modification"))
    if lead := _ASKS_FOR_A_NOTE.match(modification):  # A model goes on to say what the note is; the template doesn't.
        modification = modification[lead.end() + 1 :].strip()
    learning = re.search(r"\*\*Learning:\*\*(.*?)(?:\*\*Success criteria|$)", words(change.get("content")))
    texts = (modification, learning[1].strip() if learning else "", words(hypothesis.get("proposed_change")))
    return next((text for text in texts if not _ASKS_FOR_A_NOTE.match(text) and not _SAYS_NOTHING.fullmatch(text)), "")


def _failure(haul: Haul, failures: dict[tuple[str, str], _Failure], record: Json, file: str) -> _Failure | None:
    tool, error = words(record.get("tool")) or "unknown", words(record.get("error_pattern"))
    if _NO_ERROR.fullmatch(error):
        haul.skipped["failures with no error text"] += 1
        return None
    failure = failures.setdefault((tool, error[:80].rstrip()), _Failure(tool, error, file))
    samples = record.get("sample_inputs")
    sample = words(samples[-1] if isinstance(samples, list) and samples else record.get("input_summary"))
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


def _array(haul: Haul, name: str) -> list[Json]:
    file = haul.path / name
    try:
        records = json.loads(haul.text_of(file).strip() or "[]")
    except (ValueError, RecursionError) as error:
        haul.cannot_read(file, getattr(error, "lineno", 0), "not valid JSON, so none of the file was read")
        return []
    if not isinstance(records, list):
        haul.cannot_read(file, 1, "expected a list in [ ], so none of the file was read")
        return []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            haul.cannot_read(file, 0, f"item {number} is not an object")
    return [record for record in records if isinstance(record, dict)]


def _rows(haul: Haul, name: str) -> Iterator[Json]:
    for number, line in enumerate(haul.text_of(haul.path / name).split("\n"), 1):
        if (row := json_lines.parse(line.encode())) is not None:
            yield row
        elif line.strip():
            haul.cannot_read(haul.path / name, number, "not a JSON record")
