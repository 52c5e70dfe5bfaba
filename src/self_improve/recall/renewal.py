"""Rebuilds a large index in a process of its own, one at a time. Hooks import this."""

from __future__ import annotations

import os
import time

from self_improve.store.disk import places
from self_improve.store.state.index import Index

OF_RECALL = ".cards"
"""How the name of its cache ends."""
_GIVEN_UP = 120
"""Seconds, after which a rebuild is taken to have been killed."""


def claim_of(path: str) -> str:
    return f"{path}.rebuilding"


def start(index: Index) -> bool:
    """Returns whether a rebuild is under way. If not, the caller has to do it, or the index would lag for ever."""
    claim = claim_of(index.path)
    try:
        try:
            os.close(places.open_private(claim, os.O_EXCL))
        except FileExistsError:
            if abs(time.time() - os.path.getmtime(claim)) < _GIVEN_UP:
                return True
            os.remove(claim)
            return False
        from self_improve.hosts.launch import detached

        detached("background-index", index.path)
    except FileNotFoundError:  # The rebuild has just ended.
        return index.is_current()
    except OSError:
        return False
    return True


def after_a_drain(projects: list[str], at_once: bool) -> None:
    """So that the next session in one of these starts with what was learned."""
    from contextlib import suppress

    folder = places.state("index")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    for name in (it for it in names if OF_RECALL not in it):
        index = Index(os.path.join(folder, name))
        with suppress(FileNotFoundError):  # It was another rebuild's temporary file.
            built_for = index.get("built for") if index.may_lag() and not index.is_current() else None
            if built_for and places.main_checkout(built_for[0]) in projects:
                if at_once:
                    from self_improve.recall.indexing import rebuild

                    rebuild(*built_for)
                else:
                    start(index)
