"""The index, rebuilt first if its sources changed. Only then does a hook pay for the cold path."""

from self_improve.events.event import Event
from self_improve.store.index import Index, path_of


def current_index(checkout: str, event: Event) -> Index:
    is_overheard = event.audience == "others"
    index = Index(path_of(checkout, event.host, is_overheard))
    if not index.is_current():
        from self_improve.recall.indexing import rebuild

        return rebuild(checkout, event.host, is_overheard)
    return index
