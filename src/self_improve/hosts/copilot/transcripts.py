"""Copilot's transcripts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.events.rewound import Rewound
from self_improve.hosts.copilot import calls
from self_improve.hosts.copilot.wire import home
from self_improve.hosts.fields import name_of, part_of, text_of
from self_improve.hosts.prompts import owners_words
from self_improve.hosts.reader import Json, Reader, first_record
from self_improve.hosts.running_commands import Running
from self_improve.store.disk import json_lines

_JUST_AFTER = 0.001


def stored() -> list[Path]:
    return list(Path(home(), "session-state").glob("*/events.jsonl"))


def is_first_record(record: Json) -> bool:
    return record.get("type") == "session.start"


def _is_a_rewind(record: Json) -> bool:
    return record.get("type") == "session.info" and part_of(record, "data").get("infoType") == "rewind"


class Transcript(Reader):
    _has_a_rewind = False

    @cached_property
    def _about(self) -> Json:
        return part_of(first_record(self.file), "data")

    @cached_property
    def _running(self) -> Running:
        return Running()

    def start_directory(self) -> str:
        return text_of(part_of(self._about, "context"), "cwd")

    def version(self) -> str:
        return name_of(self._about, "copilotVersion")

    def rewound(self) -> Rewound:
        """A rewind cuts the file, so every prompt between the last one that is left and the rewind has gone."""
        found, last_prompt = Rewound(self._event({}).session), 0.0
        if not self._has_a_rewind:
            return found
        with self.file.open("rb") as lines:
            for line, _ in json_lines.bounded(lines):
                record = json_lines.parse(line) or {}
                if record.get("type") == "user.message":
                    last_prompt = self._time_of(record)
                elif _is_a_rewind(record):
                    found.spans.append((last_prompt + _JUST_AFTER, self._time_of(record)))
        return found

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        kind, data = record.get("type"), part_of(record, "data")
        call_id = name_of(data, "toolCallId")
        self._has_a_rewind |= _is_a_rewind(record)
        if kind == "user.message" and not (record.get("agentId") or text_of(data, "source") not in ("", "user")):
            yield from self._typed(self._event(record), owners_words(text_of(data, "content")), name_of(record, "id"))
        elif kind == "assistant.message":
            yield from self._replied(record, text_of(data, "content"))
        elif kind == "tool.execution_start":
            self._open[call_id] = position, self._event(record), data
            self._census.count_call(is_known=True)
        elif kind == "hook.start" and text_of(data, "hookType").startswith("postToolUse"):
            self._name_as_a_hook_did(part_of(data, "input"))
        elif kind == "tool.execution_complete" and call_id in self._open:
            _, call, asked = self._open.pop(call_id)
            call.id, call.time = call.id or call_id, self._time_of(record)
            text = text_of(part_of(data, "error"), "message") or text_of(part_of(data, "result"), "content")
            tool, arguments = name_of(asked, "toolName"), part_of(asked, "arguments")
            calls.fill_call(call, tool, arguments, data.get("success") is False, text, self._running)
            if not self._is_known(call.id):
                yield call
        elif call_id and str(kind).startswith("tool.") and not str(kind).startswith("tool.execution_"):
            self._census.count_call(is_known=kind == "tool.user_requested")

    def _name_as_a_hook_did(self, payload: Json) -> None:
        arguments, tool = part_of(payload, "toolArgs"), payload.get("toolName")
        waiting = [(call, asked) for _, call, asked in self._open.values() if asked.get("toolName") == tool]
        waiting = [(call, asked) for call, asked in waiting if not call.id]
        # A guard may have rewritten the arguments.
        for call, _ in sorted(waiting, key=lambda pair: pair[1].get("arguments") != arguments)[:1]:
            call.id = calls.call_id(arguments, payload.get("timestamp"))

    def _event(self, record: Json) -> Event:
        session = name_of(self._about, "sessionId") or digest(self.file.parent.name)
        cwd, time = self.start_directory()[:1000], self._time_of(record)
        agent = name_of(record, "agentId")
        return Event(host="copilot", session=session, agent=agent, time=time, cwd=cwd, whole_output=self._whole_output)
