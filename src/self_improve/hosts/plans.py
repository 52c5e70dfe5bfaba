"""The hosts' to-do lists in one form: a JSON list of `[id, status, text]`. With no ids, it replaces the whole list."""

from __future__ import annotations

from self_improve.events import codec
from self_improve.hosts.fields import blocks_of, text_of
from self_improve.text.excerpt import one_line, redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST = 40


def plan_of(tool: str, arguments: dict[str, Any], output: str) -> str:
    if tool == "TaskCreate":
        number = output.partition("Task #")[2].partition(" ")[0]
        items = [(number or "new", "pending", text_of(arguments, "subject"))]
    elif tool == "TaskUpdate":
        items = [(str(arguments.get("taskId"))[:40], text_of(arguments, "status"), text_of(arguments, "subject"))]
    else:
        listed = blocks_of(arguments.get("todos") or arguments.get("plan"))
        items = [("", text_of(item, "status"), text_of(item, "content") or text_of(item, "step")) for item in listed]
        for line in (line.strip() for line in text_of(arguments, "todos").split("\n")):  # A Markdown checklist.
            if line.startswith(("- [", "* [")):
                items.append(("", "completed" if line[3:4] in "xX" else "pending", line[5:]))
    return codec.dumps(
        [[name, status[:20], one_line(redacted(text, 300), 140)] for name, status, text in items[:_MOST]]
    )
