"""A lesson's keys, as an entry's Keys field has them: `a command`, a/path, edit a/path, or a prompt's words."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

Kind = Literal["command", "path", "edit", "terms", "none"]
"""As a lesson's only key, `none` says that nothing foretells the lesson."""

FORMS = "a command in backticks, a path with a `/`, `.` or `*`, `edit` and a path, up to three words, or `none`"
_LONGEST = 60
_BETWEEN_KEYS = r"[,;，、；](?![^{]*\})(?=[^`]*(?:`[^`]*`[^`]*)*$)"
"""A comma or the like, outside braces and backticks."""
_GLOB = r"[\w./*@\[\]{},-]+"
_GRAMMAR: dict[Kind, str] = {
    "none": r"(?i)`?(none)\.?`?",
    "edit": rf"(?i)edit [`\"']?({_GLOB})[`\"']?",
    "path": rf"(?=.*[/.*])(?=.*\w)`?({_GLOB})`?",
    "command": r"`([\w./~-][\w./~:@=*\"' -]*)`",
    "terms": r"(\w[\w:-]*(?: \w[\w:-]*){0,2})",
}


class Key(NamedTuple):
    kind: Kind
    value: str
    """The command, the path or the words alone."""


def read(text: str) -> Key | None:
    """None for a text that is no key."""
    text = text.strip("\"'“”") if text[:1] in "\"'“" else text
    if len(text) > _LONGEST or text.count('"') % 2 or text.count("'") % 2:
        return None
    for kind, form in _GRAMMAR.items():
        if found := re.fullmatch(form, text):
            return Key(kind, found[1])
    return None


def written_in(field: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split(_BETWEEN_KEYS, field[:2000]))))


def of_kind(kind: Kind, field: str) -> list[str]:
    """The values of the keys of one kind in a Keys field. A path in backticks may be a program, so it is both."""
    found = []
    for text in written_in(field):
        key = read(text)
        if key and (key.kind == kind or (kind == "command" and key.kind == "path" and text.startswith("`"))):
            found.append(key.value)
    return found
