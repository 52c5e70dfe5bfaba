"""Claude Code's transcripts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.events.rewound import Rewound
from self_improve.hosts.claude import records
from self_improve.hosts.claude.branches import Tree
from self_improve.hosts.claude.calls import fill_call
from self_improve.hosts.claude.wire import SHELLS
from self_improve.hosts.fields import blocks_of, name_of, part_of, text_of, words_of
from self_improve.hosts.prompts import owners_words, slash_command
from self_improve.hosts.reader import Json, Reader
from self_improve.store.disk import json_lines, places
from self_improve.text.excerpt import redacted
from self_improve.text.language.requests import COMMAND

if TYPE_CHECKING:
    from self_improve.events.event import Outcome


_REASON = "the user said:\n"
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "system", "attachment", "progress")
_SPILLED = re.compile(r"((?:Exit code \d+\n)?)<persisted-output>\n.*tool-results[/\\](\w[\w.-]*)")
_ENDS = 1 << 16


def default_folder() -> Path:
    return Path(places.claude_dir(), "projects")


def stored() -> list[Path]:
    return list(default_folder().rglob("*.jsonl"))


def is_first_record(record: Json) -> bool:
    return "sessionId" in record


class Transcript(Reader):
    _latest = ""
    _may_have_branched = False

    def start_directory(self) -> str:
        return self._first("cwd")

    def version(self) -> str:
        return self._first("version")[:40]

    def rewound(self) -> Rewound:
        return Tree(self.file).rewound() if self._may_have_branched else Rewound()

    def _first(self, name: str) -> str:
        with self.file.open("rb") as lines:
            holding = (line for line, _ in json_lines.bounded(lines) if f'"{name}"'.encode() in line)
            return next(filter(None, (text_of(json_lines.parse(line) or {}, name) for line in holding)), "")

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        kind, data = record.get("type"), part_of(record, "data")
        if records.is_in_the_conversation(record):
            self._note_a_branch(record)
        if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
            yield from self._of_a_message(record, position)
        elif kind == "progress" and data.get("type") == "agent_progress":  # Older versions keep a subagent's here.
            agent = {"agentId": name_of(data, "agentId") or "sidechain"}
            yield from self._of_record(record | {"type": ""} | part_of(data, "message") | agent, position)
        elif typed := records.queued_prompt_of(record):
            yield from self._typed(self._event(record), typed, name_of(record, "uuid"), begins_a_turn=False)
        elif kind in _BOOKKEEPING and self._census.records:
            self._census.records -= 1

    def _note_a_branch(self, record: Json) -> None:
        """Only then does the whole file have to be read for rewinds."""
        follows_on = records.parent_of(record) == self._latest and (self._latest or not self._position)
        if not follows_on and (
            records.prompt_of(record) or records.is_a_command(record) or records.is_a_typed_compaction(record)
        ):
            self._may_have_branched = True
        self._latest = name_of(record, "uuid")

    def _of_a_message(self, record: Json, position: int) -> Iterator[Event]:
        content = record["message"].get("content")
        blocks = blocks_of(content)
        if record["type"] == "assistant":
            yield from self._replied(record, content)
        for block in blocks:
            if record["type"] == "assistant" and "input" in block:
                self._census.count_call(text_of(block, "type").endswith("tool_use"))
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
        if records.is_typed(record, record):
            yield from self._typed(self._event(record), owners_words(words_of(content)), name_of(record, "uuid"))
            if self.with_requests and "<command-name>" in words_of(content):
                name = slash_command(words_of(content).partition("<command-name>")[2].partition("<")[0]) or COMMAND
                yield self._event(record).but(kind="request", id=name_of(record, "uuid"), text=name)

    def _of_result(self, record: Json, result: Json) -> Iterator[Event]:
        _, call, use = self._open.pop(text_of(result, "tool_use_id"))
        call.id, output = name_of(use, "id"), words_of(result.get("content"))
        if not self._is_known(call.id):
            outcome: Outcome = "failure" if result.get("is_error") else "success"
            if outcome == "failure":  # A failure moves nothing, and some versions note a `cd` one record late.
                call.cwd = text_of(record, "cwd")[:1000] or call.cwd
            fill_call(call, name_of(use, "name"), use.get("input"), outcome, self._in_full(output))
            if call.action == "shell" and ("git commit" in call.text or "git push" in call.text):
                call.branch = redacted(text_of(use, "on"), 200)
            yield call
        elif use.get("name") in SHELLS:  # The hook before it may not have run, and the one after it has no start.
            yield call.but(kind="start")
        if result.get("is_error") and output.startswith("The user doesn't want to"):
            reason = output.partition(_REASON)[2].partition("\n\nNote: ")[0]
            yield from self._typed(self._event(record), owners_words(reason), call.id, begins_a_turn=False)

    def _in_full(self, output: str) -> str:
        """A long result is a preview, and the rest is in the session's folder. The path in it may lead anywhere."""
        spilled = _SPILLED.match(output[:1000])
        if not spilled:
            return output
        session = next(
            (path.parent for path in self.file.parents if path.name == "subagents"), self.file.with_suffix("")
        )
        try:
            with (session / "tool-results" / spilled[2]).open("rb") as file:
                head = file.read(_ENDS)
                file.seek(max(len(head), file.seek(0, os.SEEK_END) - _ENDS))
                return spilled[1] + (head + file.read(_ENDS)).decode("utf-8", "replace")
        except OSError:
            return output

    def _event(self, record: Json) -> Event:
        return Event(
            host="claude",
            session=name_of(record, "sessionId") or digest(self.file.stem),
            agent=name_of(record, "agentId") or ("sidechain" if record.get("isSidechain") else ""),
            time=self._time_of(record),
            cwd=text_of(record, "cwd")[:1000],
            unattended=text_of(record, "entrypoint").startswith("sdk"),
            whole_output=self._whole_output,
        )
