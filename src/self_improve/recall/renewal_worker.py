"""The process that `renewal` starts."""

import os
from contextlib import suppress

from self_improve.recall import indexing, renewal, search_cache
from self_improve.store.disk import places
from self_improve.store.state.index import Index


def rebuild(path: str) -> None:
    """If it fails, the claim stays, and once that is given up a hook does the work and reports the cause."""
    with suppress(FileNotFoundError):  # `forget` has cleared the folder.
        built_for = Index(path).get("built for")
        if path.endswith(renewal.OF_RECALL):
            search_cache.renew(*built_for)
        else:
            indexing.rebuild(*built_for)
        os.remove(renewal.claim_of(path))
        search_cache.renew(places.main_checkout(built_for[0]))
