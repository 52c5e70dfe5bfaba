"""Finds transcripts, and tells which host wrote one."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from self_improve.hosts import host
from self_improve.hosts.reader import Reader, first_record


def under(path: Path) -> list[Path]:
    """A folder's, or one session's with those of its subagents."""
    if path.is_dir():
        return [*path.rglob("*.jsonl"), *path.rglob("openclaw-agent.sqlite")]
    return [path, *sorted((path.parent / path.stem / "subagents").rglob("*.jsonl"))]


def folder_of(file: Path) -> Path:
    """Claude Code has a folder for all sessions started in one directory. Its name cannot be decoded into that."""
    return next((parent.parent.parent for parent in file.parents if parent.name == "subagents"), file.parent)


def writer_of(file: Path) -> str:
    if file.suffix == ".sqlite":
        return "openclaw"
    record = first_record(file)
    return next((name for name in host.HOSTS if host.transcripts(name).is_first_record(record)), "claude")


def opened(file: Path, offset: int = 0, is_known: Callable[[str], bool] = lambda call_id: False) -> Reader:
    return host.transcripts(writer_of(file)).Transcript(file, offset, is_known)
