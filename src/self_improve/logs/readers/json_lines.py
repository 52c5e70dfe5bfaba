"""JSON Lines, and whatever else fits one line as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import orjson

from self_improve.logs.readers import fields
from self_improve.logs.record import Record

LISTS = ("logs", "entries", "records", "events")
REQUEST = ("action", "strategy", "target_file")
NO_RECORD = "JSON without a message and a level or time"


def parse(text: str) -> Any:
    """None if it is not JSON, or is nested too deeply. Unlike `read`, it takes NaN, half an emoji and a raw tab."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def read(line: str) -> Record | None:
    if line[:1] != "{":
        return None
    try:
        return fields.read(orjson.loads(line))
    except orjson.JSONDecodeError:
        return None  # `assembly` tries harder


def entries(value: Any, request: dict[str, str]) -> Iterator[Any]:
    """The entries in a value: those of an array, a request object or an OTLP batch, or else the value itself."""
    if type(value) is list:
        yield from value
    elif type(value) is not dict or fields.read(value):
        yield value
    elif "resourceLogs" in value:
        for resource in _objects(value, "resourceLogs"):
            for scope in _objects(resource, "scopeLogs"):
                shared = {"resource": resource.get("resource"), "scope": scope.get("scope")}
                yield from (shared | entry for entry in _objects(scope, "logRecords"))
    elif key := next((key for key in value if key.lower() in LISTS and type(value[key]) is list), None):
        note(value, request)
        yield from value[key]
    else:
        yield value


def note(value: dict[str, Any], request: dict[str, str]) -> None:
    request.update({key: value[key] for key in REQUEST if type(value.get(key)) is str})


def _objects(value: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = value.get(key)
    return [item if type(item) is dict else {} for item in items] if type(items) is list else []


READERS = (read,)
