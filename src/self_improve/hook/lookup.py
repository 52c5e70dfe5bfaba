"""The index, rebuilt first if its sources changed. A large one is served as it is, while another process does that."""

import os

from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.store.state.index import Index, path_of
from self_improve.store.state.seen import Seen


def note_settings(index: Index, seen: Seen) -> None:
    """For the hook after an edit, which has no time for the index."""
    value = str(index.get("settings")["self_evaluation"])
    if (seen.all("evaluates") or ["False"])[-1] != value:
        seen.add("evaluates", value)
    if value == "True":
        from self_improve.store.state import expecting

        expecting.begin()


def current_index(checkout: str, event: Event) -> Index:
    is_overheard = event.audience == "others"
    index = Index(path_of(checkout, event.host, is_overheard))
    if index.is_current():
        return index
    if index.may_lag():
        from self_improve.recall import renewal

        if renewal.start(index):
            return index
    from self_improve.recall.indexing import rebuild

    index = rebuild(checkout, event.host, is_overheard)
    if os.path.exists(places.state("moves")):  # It has found that the project's folder has moved.
        from self_improve.hosts.launch import detached

        detached("background-drain", wait=5)
        index = rebuild(checkout, event.host, is_overheard)
    note_repo(index, Seen(event.session))
    return index


def note_repo(index: Index, seen: Seen) -> None:
    """By the time of the drain, another repository may be at this path."""
    if not seen.all("repo"):
        seen.add("repo", index.get("repo"))
