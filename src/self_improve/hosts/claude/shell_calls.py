"""The shell calls in a transcript of Claude Code, with the whole output that an event does not keep."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from self_improve.hosts.claude.wire import SHELLS
from self_improve.hosts.fields import blocks_of, part_of, text_of, words_of
from self_improve.store.disk import json_lines


def of(file: Path) -> Iterator[tuple[str, str, str]]:
    unanswered: dict[str, tuple[str, str]] = {}
    with file.open("rb") as lines:
        for line, _ in json_lines.bounded(lines):
            record = json_lines.parse(line) or {}
            for block in blocks_of(part_of(record, "message").get("content")):
                if text_of(block, "name") in SHELLS:
                    command = text_of(part_of(block, "input"), "command")
                    unanswered[text_of(block, "id")] = command, text_of(record, "cwd")
                elif call := unanswered.pop(text_of(block, "tool_use_id"), None):
                    yield *call, words_of(block.get("content"))
