"""JSON through the C scanner alone: importing `json` pulls in `re` and nearly doubles a hook's time."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan: Any = make_scanner(_Options)  # type: ignore[arg-type]


def loads(text: str) -> Any:
    text = text.lstrip("\ufeff").strip()
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except Exception:  # The bare scanner's errors vary by version; `json` raises the readable one below.
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """ASCII only, so the result survives any console encoding."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(dumps, value)) + "]"
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else repr(value)
