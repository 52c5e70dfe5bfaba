"""A marker that has the host wait for the hook after a successful call, because that hook may have a question."""

from self_improve.store.disk import markers, places
from self_improve.store.state import faults


def begin() -> None:
    faults.append_or_log(places.state("expecting"))


def end() -> None:
    """If another session still expects something, its question comes one turn later."""
    markers.remove(places.state("expecting"))
