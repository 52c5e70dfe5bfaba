"""logfmt: `time=… level=error msg="no route"`."""

from __future__ import annotations

import re

from self_improve.logs.readers import fields
from self_improve.logs.record import Record

_STARTS = re.compile(r"[\w.@-]{1,80}=").match
# A key starts only after a space, and a quote that never closes takes the rest, so nothing is scanned twice.
_PAIRS = re.compile(r' ([^ =]+)=(?:"([^"\\]*(?:\\.[^"\\]*)*)"?|([^ ]*))').findall
_ESCAPE = re.compile(r'\\([nt"\\])')
_ESCAPED = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}


def read(line: str) -> Record | None:
    if not _STARTS(line):
        return None
    entry = {key: quoted or bare for key, quoted, bare in _PAIRS(" " + line)}
    if "\\" in line:
        for key, value in entry.items():
            if "\\" in value:
                entry[key] = _ESCAPE.sub(lambda found: _ESCAPED[found[1]], value)
    return fields.read(entry)


READERS = (read,)
