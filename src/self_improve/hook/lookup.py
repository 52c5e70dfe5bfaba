"""The index, rebuilt first if its sources changed. A large one is served as it is, while another process does that."""

from self_improve.events.event import Event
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

    return rebuild(checkout, event.host, is_overheard)
