"""Which checkout a call is in."""

from __future__ import annotations

import os

from self_improve.events.event import Event
from self_improve.hosts import table
from self_improve.store.disk import places


def top_of(event: Event, folder: str, checkout: str) -> str:
    """The top of the checkout that holds a call's folder.

    The agent may have moved to a worktree, and one with a workspace of its own works in any repository.
    """
    own = places.find_checkout(folder or checkout)
    is_elsewhere = table.named(event.host).has_own_workspace and os.path.exists(os.path.join(own, ".git"))
    return own if is_elsewhere or places.main_checkout(own) == event.project else checkout
