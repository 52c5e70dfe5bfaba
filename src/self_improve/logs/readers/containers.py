"""Docker's json-file and the CRI's format, which wrap each line that a program printed."""

from __future__ import annotations

import re
from typing import Any

from self_improve.logs.readers.times import seconds
from self_improve.logs.record import Record

WRAPPED = ""
"""In place of a level: the message is a line that has yet to be read. The module is `PARTIAL` if more of it follows."""
PARTIAL = "P"

_CRI = re.compile(r"(\d{4}-\S{15,35}) std(?:out|err) ([FP])(?: |$)", re.ASCII).match


def docker(entry: dict[str, Any]) -> Record | None:
    text = entry["log"]
    if type(text) is not str:
        return None
    # Docker cuts a line at 16 KiB. Forwarders keep its fields, but drop the line end.
    partial = len(text) > 4000 and not text.endswith("\n")
    return seconds(entry.get("time")), WRAPPED, text if partial else text.rstrip("\r\n"), PARTIAL if partial else ""


def _cri(line: str) -> Record | None:
    found = _CRI(line)
    return found and (seconds(found[1]), WRAPPED, line[found.end() :], found[2])


READERS = (_cri,)
