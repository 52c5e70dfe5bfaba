"""JSON files that people also edit by hand."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from self_improve.store.problem import Refused


def parse(text: str, file: Path) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if name in found:
                raise Refused(f'{file}: "{name}" is there twice, and rewriting the file would lose one. Merge them.')
            found[name] = value
        return found

    try:
        value = json.loads(text, object_pairs_hook=without_repeats) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise Refused(
            f"{file}: line {error.lineno}, column {error.colno}: {error.msg}. The file was left alone. "
            "Correct it (JSON allows no comments and no trailing commas), and try again."
        ) from None
    except RecursionError:
        raise Refused(f"{file}: nested too deeply to read. The file was left alone; correct it.") from None
    if not isinstance(value, dict):
        raise Refused(f"{file}: line 1: expected an object in {{ }}. The file was left alone; correct it.")
    return value


def render(value: dict[str, Any], like: str) -> str:
    """With the indentation and line ends of the old text."""
    indent = re.search(r'\n([ \t]+)"', like)
    text = json.dumps(value, indent=indent[1] if indent else 2, ensure_ascii=False)
    # Bytes that were not UTF-8 go back as they came; any other half of a pair was an escape, and must be one again.
    text = re.sub("[\ud800-\udc7f\udd00-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", text)
    text += "\n" if like.endswith("\n") or not like.strip() else ""
    return text.replace("\n", "\r\n" if "\r\n" in like else "\n")
