"""Finds transcripts, and tells which host wrote one."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from self_improve.hosts import table
from self_improve.hosts.host import Host
from self_improve.hosts.reader import Reader, first_record


def under(path: Path) -> list[Path]:
    """A folder's, or one session's with those of its subagents."""
    if path.is_dir():
        databases = [host.database_name for host in table.every() if host.database_name]
        found = [file for pattern in ("*.jsonl", *databases) for file in path.rglob(pattern)]
    else:
        found = [path, *sorted((path.parent / path.stem / "subagents").rglob("*.jsonl"))]
    return [file for file in found if not _is_bookkeeping(file)]


def _is_bookkeeping(file: Path) -> bool:
    """Beside a session's subagents, Claude Code keeps what its mods ask a model, and the journal of each workflow."""
    if file.parent.parts[-2:] == ("subagents", "model-calls"):
        return True
    return file.name == "journal.jsonl" and "subagents" in file.parts


def folder_of(file: Path) -> Path:
    """Claude Code has a folder for all sessions started in one directory. Its name cannot be decoded into that."""
    return next((parent.parent.parent for parent in file.parents if parent.name == "subagents"), file.parent)


def writer_of(file: Path) -> Host:
    if file.suffix == ".sqlite":
        writers = (host for host in table.every() if host.database_name)
    else:
        record = first_record(file)
        writers = (host for host in table.every() if host.transcripts().is_first_record(record))
    return next(writers, table.named(table.DEFAULT))


def opened(file: Path, offset: int = 0, is_known: Callable[[str], bool] = lambda call_id: False) -> Reader:
    return writer_of(file).transcripts().Transcript(file, offset, is_known)
