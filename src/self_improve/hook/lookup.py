"""The index, rebuilt first if its sources changed."""

import os

from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.store.state.index import Index, path_of
from self_improve.store.state.seen import Seen


def note_settings(index: Index, seen: Seen) -> None:
    """For the hook after a call, which has no time for the index."""
    settings, checks = index.get_all(["settings", "checks"])
    seen.note_whether("evaluates", settings["self_evaluation"])
    seen.note_whether("looks-back", any(it.get("looks back") for it in checks or ()))
    if settings["self_evaluation"]:
        from self_improve.store.state import expecting

        expecting.begin()


def current_index(checkout: str, event: Event) -> Index:
    is_overheard = event.audience == "others"
    index = Index(path_of(checkout, event.host, is_overheard))
    if index.is_current():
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
