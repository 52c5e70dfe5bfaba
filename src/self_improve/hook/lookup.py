"""The index, rebuilt first if its sources changed. Only then does a hook pay for the cold path."""

from self_improve.store.index import Index, path_of


def current_index(checkout: str) -> Index:
    index = Index(path_of(checkout))
    if not index.is_current():
        from self_improve.recall.indexing import rebuild

        return rebuild(checkout)
    return index
