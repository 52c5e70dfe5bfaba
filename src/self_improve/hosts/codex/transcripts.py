"""Codex's transcripts. Only completed items count: elsewhere, the host's own text appears as the user's."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts.codex.wire import TOOLS, home
from self_improve.hosts.fields import name_of, part_of, text_of, words_of
from self_improve.hosts.prompts import owners_words
from self_improve.hosts.reader import Json, Reader, first_record
from self_improve.store.disk import json_lines

if TYPE_CHECKING:
    from self_improve.events.event import Outcome


def stored() -> list[Path]:
    return [file for folder in ("sessions", "archived_sessions") for file in Path(home(), folder).rglob("*.jsonl")]


def is_first_record(record: Json) -> bool:
    return record.get("type") == "session_meta"


class Transcript(Reader):
    @cached_property
    def _about(self) -> Json:
        return part_of(first_record(self.file), "payload")

    def start_directory(self) -> str:
        return text_of(self._about, "cwd")

    def _of_record(self, record: Json, position: int) -> Iterator[Event]:
        payload = part_of(record, "payload")
        kind, call_id = payload.get("type"), name_of(payload, "call_id")
        if kind == "item_completed" and part_of(payload, "item").get("type") == "AgentMessage":
            yield from self._replied(record, payload["item"].get("content"))
        elif kind == "item_completed":
            yield from self._of_item(self._event(record), part_of(payload, "item"))
        elif kind == "function_call" and payload.get("name") == "exec_command":
            self._open[call_id] = position, self._event(record), payload
        elif kind == "function_call_output" and call_id in self._open:
            _, call, asked = self._open.pop(call_id)
            call.id, output = call_id, words_of(payload.get("output"))
            if output.startswith("Command blocked by"):  # It never became an item.
                arguments = json_lines.parse(text_of(asked, "arguments").encode("utf-8", "replace")) or {}
                TOOLS.describe(call, "Bash", "shell", {"command": arguments.get("cmd")}, "failure", output)
                yield call

    def _of_item(self, event: Event, item: Json) -> Iterator[Event]:
        kind, event.id = item.get("type"), name_of(item, "id")
        if kind == "UserMessage" and not event.agent:
            yield from self._typed(event, owners_words(words_of(item.get("content"))), event.id)
        elif kind == "CommandExecution" and not self._is_known(event.id):
            code, event.cwd = item.get("exit_code"), _path(text_of(item, "cwd"))[:1000] or event.cwd
            outcome: Outcome = "unknown" if not isinstance(code, int) or code < 0 else "failure" if code else "success"
            arguments = {"command": _script(item.get("command"))}
            TOOLS.describe(event, "Bash", "shell", arguments, outcome, text_of(item, "aggregated_output"))
            yield event
        elif kind == "FileChange" and item.get("status") == "completed":
            TOOLS.describe(
                event, "apply_patch", "edit", {"path": next(iter(part_of(item, "changes")), "")}, "success", ""
            )
            yield event

    def _event(self, record: Json) -> Event:
        about = self._about
        session = name_of(about, "session_id") or name_of(about, "id") or digest(self.file.stem)
        return Event(
            host="codex",
            session=session,
            agent=name_of(about, "id") if "subagent" in part_of(about, "source") else "",
            time=self._time_of(record),
            cwd=text_of(about, "cwd")[:1000],
            unattended=text_of(about, "originator").startswith("codex_exec"),
        )


def _script(command: object) -> str:
    words = list(map(str, command)) if isinstance(command, list) else []
    return words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"], ["/c"]) else shlex.join(words)


def _path(url: str) -> str:
    return unquote(re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", url))
