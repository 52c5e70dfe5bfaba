"""The index, rebuilt first if its sources changed."""

import os

from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.store.state import pending
from self_improve.store.state.index import Index, path_of
from self_improve.store.state.seen import Seen


def note_settings(index: Index, seen: Seen) -> None:
    """Notes the settings that the hook after a call needs, since it has no time for the index."""
    settings, checks = index.get_all(["settings", "checks"])
    seen.note_whether("evaluates", settings["self_evaluation"])
    seen.note_whether("looks-back", any(check.get("looks back") for check in checks or ()))
    if settings["self_evaluation"]:
        from self_improve.store.state import open_question

        open_question.begin()


def current_index(checkout: str, event: Event) -> Index:
    has_other_readers = event.audience == "others"
    index = Index(path_of(checkout, event.host, has_other_readers))
    if index.is_current():
        return index
    from self_improve.recall.index_builder import rebuild

    index = rebuild(checkout, event.host, has_other_readers)
    if os.path.exists(places.state("moves")):  # It has found that the project's folder has moved.
        from self_improve.hosts.launch import detached

        detached("background-drain", "--awaited", wait=5)
        index = rebuild(checkout, event.host, has_other_readers)
    note_repo(index, Seen(event.session))
    return index


def await_other_sessions(event: Event, seen: Seen) -> None:
    """Waits for a drain if another session has seen something that may be a lesson, and only once for that."""
    others = [note for session, note in pending.promising(event.project) if session != event.session]
    if others and others[-1] not in seen.all("awaited"):
        from self_improve.hook import background

        seen.add("awaited", others[-1])
        background.drain(wait=3)


def note_repo(index: Index, seen: Seen) -> None:
    """Notes the session's repository. By the time of the drain, another repository may be at this path."""
    if not seen.all("repo"):
        seen.add("repo", index.get("repo"))
