"""A marker that has the host wait for the hook after a successful call, because that hook may have a question."""

import os

from self_improve.store.disk import places
from self_improve.store.state import faults


def begin() -> None:
    faults.append(places.state("expecting"), "")


def end() -> None:
    """If another session still expects something, its question comes one turn later."""
    try:
        os.remove(places.state("expecting"))
    except OSError:
        pass
