"""Three markers that tell a hook, or the gate before it, that a guard may have something to say.

Those for commands and edits have one word a line, of which a call must hold one to concern any guard, in any project.
"""

from __future__ import annotations

import os

from self_improve.store.disk import markers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Marker = Literal["guarded", "guarded-edits", "guarded-turns"]

MARKERS: tuple[Marker, ...] = ("guarded", "guarded-edits", "guarded-turns")


def is_set(marker: Marker) -> bool:
    return os.path.exists(places.state(marker))


def words(marker: Marker) -> list[str]:
    """A marker that names none, or cannot be read, stands for every call."""
    try:
        return (markers.read(places.state(marker)).split() or [""]) if is_set(marker) else []
    except OSError:
        return [""]


def add(marker: Marker, new: set[str]) -> None:
    known = words(marker)
    if "" not in known and (missing := new.difference(known)):
        markers.append(places.state(marker), *sorted(missing))
