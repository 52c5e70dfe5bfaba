"""A lesson's keys, as an entry's Keys field has them: `a command`, a/path, edit a/path, or a prompt's words."""

from __future__ import annotations

import re
from typing import Literal

Kind = Literal["command", "path", "edit", "terms"]

MOST = 6
NONE = "none"
"""As a lesson's only key, it says that nothing foretells the lesson."""
_LONGEST = 60
_PATH = r"(?=.*[/.*])(?=.*\w)[\w./*@\[\]-]+"
_FORMS: dict[Kind, str] = {
    "command": r"`[\w./~-][\w./~:@=* -]*`",
    "path": _PATH,
    "edit": f"edit {_PATH}",
    "terms": r"\w[\w:-]*(?: \w[\w:-]*){0,2}",
}


def kind_of(key: str) -> Kind | None:
    """None for a text that is no key."""
    if len(key) > _LONGEST:
        return None
    return next((kind for kind, form in _FORMS.items() if re.fullmatch(form, key)), None)


def named_by(key: str) -> str:
    """The command, the path or the words alone."""
    return key.removeprefix("edit ") if kind_of(key) == "edit" else key.strip("`")


def of_kind(kind: Kind, field: str) -> list[str]:
    """What the keys of one kind in a Keys field name."""
    written = [key.strip() for key in field.split(",")]
    return [named_by(key) for key in written if kind_of(key) == kind and key.lower() != NONE][:MOST]
