"""A name for this machine, by which the facts about it are told from another's in a synced workspace."""

from __future__ import annotations

import os
import platform
from contextlib import suppress

from self_improve.events.digest import digest
from self_improve.store.disk import markers, places


def name() -> str:
    """Kept once made, since a laptop's host name changes with the network. Made again, it is most likely the same."""
    if kept := markers.read(places.state("machine")).strip():
        return kept[:8]
    made = digest(f"{platform.node()} {places.state_dir()}")[:8]
    with suppress(OSError):
        if os.path.isdir(places.state_dir()):
            markers.replace(places.state("machine"), made)
    return made
