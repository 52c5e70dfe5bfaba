"""Reads Claude Code's transcripts into the same events that its hooks give."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.events.statement import reduce_to_statement
from self_improve.hosts.claude import prompts
from self_improve.hosts.claude.calls import fill_call
from self_improve.hosts.claude.wire import name_of, text_of
from self_improve.store import json_lines, places

Json = dict[str, Any]


def default_folder() -> Path:
    return Path(places.claude_dir(), "projects")


def files_of_session(transcript: Path) -> list[Path]:
    return [transcript, *sorted((transcript.parent / transcript.stem / "subagents").rglob("*.jsonl"))]


def folder_of(file: Path) -> Path:
    """The folder that holds all sessions started in one directory. Its name cannot be decoded into that directory."""
    return next((parent.parent.parent for parent in file.parents if parent.name == "subagents"), file.parent)


def start_directory(file: Path) -> str:
    with file.open("rb") as lines:
        for line in lines:
            cwd = text_of(json_lines.parse(line) or {}, "cwd") if b'"cwd"' in line else ""
            if cwd:
                return cwd
    return ""


class Reader:
    """Reads one file from an offset. Afterwards `offset` is where to go on, which is before any unanswered call."""

    def __init__(self, file: Path, offset: int = 0, is_known: Callable[[str], bool] = lambda call_id: False) -> None:
        self.file, self.offset = file, offset if offset <= file.stat().st_size else 0
        self.unreadable = 0
        self._is_known = is_known
        self._open: dict[str, tuple[int, Event, Json]] = {}
        self._time = file.stat().st_mtime

    def events(self) -> Iterator[Event]:
        position = self.offset
        with self.file.open("rb", buffering=1 << 20) as lines:
            lines.seek(position)
            for line in lines:
                record = json_lines.parse(line)
                if record is None and not line.endswith(b"\n"):
                    break  # Still being written, or cut off.
                if record is None:
                    self.unreadable += bool(line.strip())
                elif record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict):
                    yield from self._of_record(record, position)
                position += len(line)
        self.offset = min((start for start, _, _ in self._open.values()), default=position)

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        content = record["message"].get("content")
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
        for block in blocks:
            if block.get("type") == "tool_use":
                self._open[text_of(block, "id")] = position, self._event(record), block
            elif block.get("type") == "tool_result" and text_of(block, "tool_use_id") in self._open:
                yield from self._of_result(record, block)
        if record["type"] != "user" or any(block.get("type") == "tool_result" for block in blocks):
            return
        if not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary", "agentId"))):
            yield from self._statement(record, prompts.owners_words(_text(content)))

    def _of_result(self, record: Json, result: Json) -> Iterator[Event]:
        _, call, use = self._open.pop(result["tool_use_id"])
        call.id, output = name_of(use, "id"), _text(result.get("content"))
        if not self._is_known(call.id):
            outcome = "failure" if result.get("is_error") else "success"
            if outcome == "failure":  # A failure moves nothing, and some versions note a `cd` one record late.
                call.cwd = text_of(record, "cwd")[:1000] or call.cwd
            fill_call(call, name_of(use, "name"), use.get("input"), outcome, output)
            yield call
        if result.get("is_error"):
            yield from self._statement(record, prompts.reason_for_rejection(output))

    def _statement(self, record: Json, words: str) -> Iterator[Event]:
        if words:
            prompt = self._event(record)
            prompt.kind, prompt.text = "prompt", words
            reduce_to_statement(prompt)
            if prompt.cue:
                yield prompt

    def _event(self, record: Json) -> Event:
        try:
            self._time = clock.parse(text_of(record, "timestamp"))
        except (ValueError, OverflowError, OSError):
            pass  # It keeps its place after the record before it.
        return Event(
            host="claude",
            session=name_of(record, "sessionId") or digest(self.file.stem),
            agent=name_of(record, "agentId") or ("sidechain" if record.get("isSidechain") else ""),
            time=self._time,
            cwd=text_of(record, "cwd")[:1000],
            unattended=text_of(record, "entrypoint").startswith("sdk"),
        )


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(text_of(block, "text") for block in content if isinstance(block, dict))
    return content if isinstance(content, str) else ""
