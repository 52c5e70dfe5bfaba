"""Remembers that a project has turned the judge off, since its settings file goes with a stash, a branch or the folder.

The marker holds for all folders below. Once the user lifts it, it holds that time, and what was said before stays off.
"""

from __future__ import annotations

import math
import os

from self_improve.events import clock
from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places


def _marker(folder: str) -> str:
    return places.state("judge-off", file_name(folder))


def own_end(folder: str) -> float:
    """Until when this very folder has the judge off, whatever those above it say. A damaged marker means for good."""
    if not os.path.exists(_marker(folder)):
        return -math.inf
    try:
        lifted = markers.number(markers.read(_marker(folder)))
    except OSError:
        return math.inf
    return math.inf if lifted is None else lifted


def until(folder: str) -> float:
    """No model may read what happened in the folder up to this time."""
    return max(map(own_end, places.upwards(folder)), default=-math.inf)


def holder(folder: str) -> str:
    """The project that has the judge off for this folder now, if any has."""
    return next((project for project in places.upwards(folder) if own_end(project) == math.inf), "")


def remember(project: str) -> None:
    if own_end(project) != math.inf:
        markers.replace(_marker(project), "")


def lift(project: str) -> None:
    if own_end(project) == math.inf:
        markers.replace(_marker(project), str(clock.now()))


def follow(old: str, new: str) -> None:
    """The project's folder has moved."""
    if until(old) > own_end(new):
        markers.replace(_marker(new), str(until(old)))
