"""The marker `expecting`: the hook after a successful call may have a question, so the host has to wait for it."""

from self_improve.store.disk import markers, places
from self_improve.store.state import faults


def begin() -> None:
    faults.append_or_log(places.state("expecting"))


def end() -> None:
    """Removes the marker. If another session still has a question, that comes one turn later."""
    markers.remove(places.state("expecting"))
