"""Claude Code's transcripts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts.claude.calls import fill_call
from self_improve.hosts.fields import blocks_of, name_of, part_of, text_of, words_of
from self_improve.hosts.prompts import owners_words
from self_improve.hosts.reader import Json, Reader
from self_improve.store.disk import json_lines, places
from self_improve.text.excerpt import redacted
from self_improve.text.language.requests import COMMAND

if TYPE_CHECKING:
    from self_improve.events.event import Outcome


_REASON = "the user said:\n"


def default_folder() -> Path:
    return Path(places.claude_dir(), "projects")


def stored() -> list[Path]:
    return list(default_folder().rglob("*.jsonl"))


def is_first_record(record: Json) -> bool:
    return "sessionId" in record


class Transcript(Reader):
    def start_directory(self) -> str:
        with self.file.open("rb") as lines:
            for line, _ in json_lines.bounded(lines):
                cwd = text_of(json_lines.parse(line) or {}, "cwd") if b'"cwd"' in line else ""
                if cwd:
                    return cwd
        return ""

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        if record.get("type") not in ("user", "assistant") or not isinstance(record.get("message"), dict):
            return
        content = record["message"].get("content")
        blocks = blocks_of(content)
        if record["type"] == "assistant":
            yield from self._replied(record, content)
        for block in blocks:
            if block.get("type") == "tool_use":
                self._open[text_of(block, "id")] = (
                    position,
                    self._event(record),
                    block | {"on": record.get("gitBranch")},
                )
            elif block.get("type") == "tool_result" and text_of(block, "tool_use_id") in self._open:
                yield from self._of_result(record, block)
        if record["type"] != "user" or any(block.get("type") == "tool_result" for block in blocks):
            return
        is_human = part_of(record, "origin").get("kind", "human") == "human" and record.get("turnOrigin") != "scheduled"
        if is_human and not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary", "agentId"))):
            yield from self._typed(self._event(record), owners_words(words_of(content)), name_of(record, "uuid"))
            if self.with_requests and "<command-name>" in words_of(content):
                yield self._event(record).but(kind="request", id=name_of(record, "uuid"), text=COMMAND)

    def _of_result(self, record: Json, result: Json) -> Iterator[Event]:
        _, call, use = self._open.pop(text_of(result, "tool_use_id"))
        call.id, output = name_of(use, "id"), words_of(result.get("content"))
        if not self._is_known(call.id):
            outcome: Outcome = "failure" if result.get("is_error") else "success"
            if outcome == "failure":  # A failure moves nothing, and some versions note a `cd` one record late.
                call.cwd = text_of(record, "cwd")[:1000] or call.cwd
            fill_call(call, name_of(use, "name"), use.get("input"), outcome, output)
            if call.action == "shell" and ("git commit" in call.text or "git push" in call.text):
                call.branch = redacted(text_of(use, "on"), 200)
            yield call
        if result.get("is_error") and output.startswith("The user doesn't want to"):
            reason = output.partition(_REASON)[2].partition("\n\nNote: ")[0]
            yield from self._typed(self._event(record), owners_words(reason), call.id)

    def _event(self, record: Json) -> Event:
        return Event(
            host="claude",
            session=name_of(record, "sessionId") or digest(self.file.stem),
            agent=name_of(record, "agentId") or ("sidechain" if record.get("isSidechain") else ""),
            time=self._time_of(record),
            cwd=text_of(record, "cwd")[:1000],
            unattended=text_of(record, "entrypoint").startswith("sdk"),
        )
