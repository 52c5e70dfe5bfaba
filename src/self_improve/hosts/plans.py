"""The hosts' to-do lists in one form: a JSON list of `[id, status, text]`. With no ids, it replaces the whole list."""

from self_improve.events import codec
from self_improve.hosts.fields import blocks_of, text_of
from self_improve.text.excerpt import one_line, redacted

_MOST = 40


def of_one_step(name: str, status: str, text: str) -> str:
    return _encoded([(name, status, text)])


def of_list(listed: object, text: str) -> str:
    """A Markdown checklist, or objects with a status and with their words under the name `text`."""
    if not isinstance(listed, str):
        return _encoded([("", text_of(step, "status"), text_of(step, text)) for step in blocks_of(listed)])
    boxes = [line for line in map(str.strip, listed.split("\n")) if line.startswith(("- [", "* ["))]
    return _encoded([("", "completed" if line[3:4] in "xX" else "pending", line[5:]) for line in boxes])


def _encoded(steps: list[tuple[str, str, str]]) -> str:
    return codec.dumps(
        [[name, status[:20], one_line(redacted(text, 300), 140)] for name, status, text in steps[:_MOST]]
    )
