"""The block between two `---` lines with which a skill or a rules file may start."""

from __future__ import annotations

from itertools import takewhile
from typing import Any

from self_improve.text import newlines


class NotYaml(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        """In the file."""


def lines_of(text: str) -> list[str] | None:
    """Without the two rules. None if there is no such block."""
    if not text.startswith("---"):
        return None
    lines = newlines.split(text)
    rules = [at for at, line in enumerate(lines) if line.rstrip() == "---"]
    return lines[1 : rules[1]] if len(rules) > 1 and rules[0] == 0 else None


def fields(lines: list[str]) -> dict[Any, Any]:
    import yaml  # type: ignore[import-untyped]

    try:
        found = yaml.safe_load("\n".join(lines))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise NotYaml(mark.line + 2 if mark else 1, getattr(error, "problem", "unreadable text")) from None
    return found if isinstance(found, dict) else {}


def as_written(text: str, name: str) -> str | None:
    """One field's value, unparsed. People write `paths: **/*.ts`, which YAML refuses."""
    lines = lines_of(text) or []
    for at, line in enumerate(lines):
        if line.startswith(f"{name}:"):
            rest = takewhile(lambda line: line.startswith((" ", "\t", "-")), lines[at + 1 :])
            return "\n".join([line.partition(":")[2], *rest]).strip()
    return None
