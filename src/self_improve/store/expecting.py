"""A marker that has the host wait for the hook after a successful call, because that hook may have a question."""

import os

from self_improve.store import faults, places


def begin() -> None:
    faults.append(places.state("expecting"), "")


def end() -> None:
    """If another session still expects something, its question comes one turn later."""
    try:
        os.remove(places.state("expecting"))
    except OSError:
        pass
