"""The shell hooks' `.pending-errors.log`. It names only tool, session and call, so any lesson is in a transcript."""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.exchange.batch import GLOBAL, Batch, Find, key_of, quoted, redacted_line, scope_of
from self_improve.hosts.claude import transcripts
from self_improve.store.disk import places
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.workspace import Project, Workspace

NAME = "pending-errors"

_PREFIX = ".pending-errors."
_VALUE = r"([A-Za-z0-9_.:-]{1,128})"
_LINE = re.compile(rf"(\d[\dT:Z-]{{9,19}})\s+TOOL_FAILURE:\s+{_VALUE}(?:\s+session={_VALUE}\s+tool_use_id={_VALUE})?")


def locate(path: Path) -> Path | None:
    if path.is_file():
        return path if _PREFIX[1:] in path.name else None
    return next((folder for folder in (path, path / ".learnings") if _logs(folder)), None)


def _logs(folder: Path) -> list[Path]:
    """With the ones that a killed drain left under `.draining` or a random name."""
    return sorted(file for file in folder.glob(f"{_PREFIX}*") if file.is_file())


def read(path: Path, project: Project) -> Batch:
    batch, folder = Batch(NAME, path), path if path.is_dir() else path.parent
    calls: dict[tuple[str, str], set[tuple[str, str]]] = {}  # A set, since a killed drain also repeats lines.
    for log in dict.fromkeys([*_logs(folder), *([path] if path.is_file() else [])]):
        for number, line in enumerate(batch.text_of(log).split("\n"), 1):
            if match := _LINE.fullmatch(line.strip()):
                time, tool, session, call = match.groups("unknown")
                calls.setdefault((tool, session), set()).add((time, call))
            elif line.strip():
                batch.cannot_read(log, number, "not a TOOL_FAILURE line")
    owner = Project(places.main_checkout(str(folder.parent.resolve()))) if folder.name == ".learnings" else project
    is_global = Workspace(folder.parent).is_global  # That log mixes all projects, and names none.
    on_disk = {file.stem: file for file in transcripts.default_folder().glob("*/*.jsonl")}
    for (tool, session), failed in sorted(calls.items(), key=lambda group: min(group[1])):
        key = key_of(NAME, "" if is_global else owner.ids[-1], redacted_line(tool), redacted_line(session))
        if session in on_disk:
            batch.transcripts.append(on_disk[session])
            batch.settled.append(key)
        elif tool == session == "unknown":
            batch.skipped["lines that name no tool"] += len(failed)
        else:
            draft = _draft(tool, session, sorted(failed), GLOBAL if is_global else scope_of(owner.name, owner.ids[0]))
            batch.finds.append(Find(draft, key, f".learnings/{_PREFIX}log", None if is_global else owner))
    return batch


def _draft(tool: str, session: str, failed: list[tuple[str, str]], scope: dict[str, str]) -> Draft:
    """With no fix and no error text, it is never served."""
    (time, call), times = failed[0], f" {len(failed)} times" if len(failed) > 1 else ""
    where = f"session {redacted_line(session)}, first tool_use_id {redacted_line(call)}"
    return Draft(
        kind="error",
        title="failure with no details",
        status="pending",
        summary=f"{quoted(tool)} failed{times} ({where})",
        context=f"Its transcript is gone. Noted by the older hook at {time}",
        priority="low",
        metadata={"Source": "observed", **scope},
    )
