"""The index, rebuilt first if its sources changed. Only then does a hook pay for the cold path."""

from self_improve.events.event import Event
from self_improve.store.index import Index, path_of
from self_improve.store.seen import Seen


def note_settings(index: Index, seen: Seen) -> None:
    """For the hook after an edit, which has no time for the index."""
    value = str(index.get("settings")["self_evaluation"])
    if (seen.all("evaluates") or ["False"])[-1] != value:
        seen.add("evaluates", value)
    if value == "True":
        from self_improve.store import expecting

        expecting.begin()


def current_index(checkout: str, event: Event) -> Index:
    is_overheard = event.audience == "others"
    index = Index(path_of(checkout, event.host, is_overheard))
    if not index.is_current():
        from self_improve.recall.indexing import rebuild

        return rebuild(checkout, event.host, is_overheard)
    return index
