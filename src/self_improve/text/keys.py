"""A lesson's keys, as an entry's Keys field has them: `a command`, a/path, or a few words of a prompt."""

from __future__ import annotations

import re
from typing import Literal

Kind = Literal["command", "path", "terms"]

MOST = 6
_LONGEST = 60
_FORMS: dict[Kind, str] = {
    "command": r"`[\w./~-][\w./~:@=* -]*`",
    "path": r"(?=.*[/.*])(?=.*\w)[\w./*@\[\]-]+",
    "terms": r"\w[\w-]*(?: \w[\w-]*){0,2}",
}


def kind_of(key: str) -> Kind | None:
    """None for a text that is no key."""
    if len(key) > _LONGEST:
        return None
    return next((kind for kind, form in _FORMS.items() if re.fullmatch(form, key)), None)


def of_kind(kind: Kind, field: str) -> list[str]:
    """The keys of one kind in a Keys field. Commands come without their backticks."""
    written = [key.strip() for key in field.split(",")]
    return [key.strip("`") for key in written if kind_of(key) == kind][:MOST]
