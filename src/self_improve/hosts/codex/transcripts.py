"""Codex's transcripts. Newer ones have completed items, and older ones only what the model asked for and was told.

A message with the role `user` never counts: the host's own text appears under that.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.events.rewound import Rewound
from self_improve.hosts.codex import responses
from self_improve.hosts.codex.wire import TOOLS, home
from self_improve.hosts.fields import name_of, part_of, text_of, words_of
from self_improve.hosts.prompts import owners_words
from self_improve.hosts.reader import Json, Reader, first_record
from self_improve.store.disk import json_lines

_REQUESTS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call", "web_search_call")
_THE_REQUEST = "## My request for Codex:"
"""The app and the editors put what is attached before it."""


def stored() -> list[Path]:
    return [file for folder in ("sessions", "archived_sessions") for file in Path(home(), folder).rglob("*.jsonl")]


def is_first_record(record: Json) -> bool:
    return record.get("type") == "session_meta"


class Transcript(Reader):
    @cached_property
    def _about(self) -> Json:
        return part_of(first_record(self.file), "payload")

    @cached_property
    def _commands(self) -> responses.Commands:
        return responses.Commands()

    @cached_property
    def _has_items(self) -> bool:
        """Then they say all that the requests and results do, and more exactly."""
        for _, payload in self._payloads(b"UserMessage", b"CommandExecution", b"user_message"):
            is_an_item = text_of(part_of(payload, "item"), "type") in ("UserMessage", "CommandExecution")
            if is_an_item or payload.get("type") == "user_message":
                return is_an_item
        return False

    @cached_property
    def _own_from(self) -> float:
        """A fork begins with a copy of its parent, at new times. The ids of sessions and turns are in order of time."""
        if not self._about.get("forked_from_id"):
            return 0
        turns = ((at, name_of(payload, "turn_id")) for at, payload in self._payloads(b"task_started", b"turn_context"))
        named = [(at, turn) for at, turn in turns if turn[14:15] == "7"]
        return next((at for at, turn in named if turn > name_of(self._about, "id")), float("inf") if named else 0)

    def _payloads(self, *signs: bytes) -> Iterator[tuple[int, Json]]:
        with self.file.open("rb") as lines:
            position = 0
            for line, size in json_lines.bounded(lines):
                if any(sign in line for sign in signs):
                    yield position, part_of(json_lines.parse(line) or {}, "payload")
                position += size

    def start_directory(self) -> str:
        return text_of(self._about, "cwd")

    def remote(self) -> str:
        return text_of(part_of(self._about, "git"), "repository_url")

    def version(self) -> str:
        return name_of(self._about, "cli_version")

    def rewound(self) -> Rewound:
        """After a rewind the session goes on in a new file, which says how much of an earlier one still holds."""
        base = part_of(self._about, "history_base")
        thread, offset = name_of(base, "thread_id"), base.get("end_byte_offset")
        if not thread.replace("-", "").isalnum() or not isinstance(offset, int) or len(self.file.parents) < 4:
            return Rewound()
        for earlier in self.file.parents[3].glob(f"*/*/*/rollout-*{thread}.jsonl"):
            first_gone = _record_at(earlier, offset)
            is_no_fork = name_of(part_of(first_record(earlier), "payload"), "id") == name_of(self._about, "id")
            if is_no_fork and first_gone and first_gone.get("ordinal") == base.get("end_ordinal_exclusive"):
                began, rewind = self._event(first_gone), self._event(first_record(self.file))
                return Rewound() if rewind.agent else Rewound(rewind.session, spans=[(began.time, rewind.time)])
        return Rewound()

    def _first_open(self) -> list[int]:
        return [*super()._first_open(), *self._commands.positions]

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        payload = part_of(record, "payload")
        kind, call_id = text_of(payload, "type"), name_of(payload, "call_id")
        if position < self._own_from:
            self._census.knows_the_form = True
        elif kind == "item_completed" and part_of(payload, "item").get("type") == "AgentMessage":
            yield from self._replied(record, payload["item"].get("content"))
        elif kind == "item_completed":
            yield from self._of_item(self._event(record), part_of(payload, "item"))
        elif record.get("type") == "response_item" and call_id and not kind.endswith("_output"):
            self._of_a_request(self._event(record).but(id=call_id), payload, position)
        elif not self._has_items:
            yield from (
                event for event in self._of_an_older_one(record, payload) if event.kind != "call" or self._is_new(event)
            )
        elif kind == "function_call_output" and call_id in self._open:
            _, call, asked = self._open.pop(call_id)
            if (output := words_of(payload.get("output"))).startswith("Command blocked by"):  # It never became an item.
                TOOLS.describe(call, "Bash", "shell", {"command": asked.get("cmd")}, "failure", output)
                yield call

    def _is_new(self, call: Event) -> bool:
        return not self._is_known(call.id)

    def _of_a_request(self, call: Event, request: Json, position: int) -> None:
        arguments = responses.arguments_of(request)
        if self._has_items:
            is_known = request.get("type") in _REQUESTS
            if request.get("name") == "exec_command":
                self._open[call.id] = position, call, arguments
        elif not (is_known := self._commands.begin(position, call, request)):
            is_known = request.get("type") in _REQUESTS and not arguments.keys() & {"cmd", "command"}
        self._census.count_call(is_known)

    def _of_an_older_one(self, record: Json, payload: Json) -> Iterator[Event]:
        kind = text_of(payload, "type")
        if kind == "user_message" and not (prompt := self._event(record)).agent:
            yield from self._prompt(prompt, text_of(payload, "message"))
        elif kind == "agent_message":
            yield from self._replied(record, text_of(payload, "message"))
        elif kind.endswith("call_output"):
            yield from self._commands.answer(name_of(payload, "call_id"), payload.get("output"))
        elif kind == "exec_command_end":
            yield from self._commands.end(payload)
        elif kind == "patch_apply_end" and payload.get("success"):
            yield _edit(self._event(record).but(id=name_of(payload, "call_id")), payload)
        elif kind in ("task_complete", "turn_aborted", "task_started"):
            yield from self._commands.give_up()

    def _prompt(self, event: Event, message: str) -> Iterator[Event]:
        return self._typed(event, owners_words(message.rpartition(_THE_REQUEST)[2]), event.id)

    def _of_item(self, event: Event, item: Json) -> Iterator[Event]:
        kind, event.id = item.get("type"), name_of(item, "id")
        if kind == "UserMessage" and not event.agent:
            yield from self._prompt(event, words_of(item.get("content")))
        elif kind == "CommandExecution":
            self._commands.drop(event.id)
            event.cwd = _path(text_of(item, "cwd"))[:1000] or event.cwd
            arguments, outcome = (
                {"command": responses.script_of(item.get("command"))},
                responses.ending(item.get("exit_code")),
            )
            if self._is_new(event):
                TOOLS.describe(event, "Bash", "shell", arguments, outcome, text_of(item, "aggregated_output"))
                yield event
        elif kind == "FileChange" and item.get("status") == "completed":
            yield _edit(event, item)

    def _event(self, record: Json) -> Event:
        about = self._about
        spawn = part_of(part_of(part_of(about, "source"), "subagent"), "thread_spawn")
        session = (
            name_of(about, "session_id")
            or name_of(spawn, "parent_thread_id")
            or name_of(about, "id")
            or digest(self.file.stem)
        )
        return Event(
            host="codex",
            session=session,
            agent=name_of(about, "id") if "subagent" in part_of(about, "source") else "",
            time=self._time_of(record),
            cwd=text_of(about, "cwd")[:1000],
            unattended=text_of(about, "originator").startswith("codex_exec"),
            whole_output=self._whole_output,
        )


def _record_at(file: Path, offset: int) -> Json:
    with file.open("rb") as lines:
        lines.seek(max(0, min(offset, file.stat().st_size)))
        return json_lines.parse(lines.readline(1 << 20)) or {}


def _edit(event: Event, change: Json) -> Event:
    TOOLS.describe(event, "apply_patch", "edit", {"path": next(iter(part_of(change, "changes")), "")}, "success", "")
    return event


def _path(url: str) -> str:
    return unquote(re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", url))
