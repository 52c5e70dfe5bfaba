"""Puts a new index in place, without a lock."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from self_improve.store.disk import markers, places
from self_improve.store.state import faults, index


@contextmanager
def replacing(path: str) -> Iterator[dict[str, Any]]:
    """Read the sources inside, and fill in the values. If none are, nothing is written.

    The temporary file is made first. A `forget` meanwhile deletes it, so what was read before is never put in place.
    """
    temporary, values = f"{path}.{os.getpid()}", dict[str, Any]()
    failure: OSError | None = None
    try:
        os.close(places.open_private(temporary, os.O_TRUNC))
    except OSError as error:
        failure = error
    try:
        yield values
        if values and not failure:
            failure = _write(temporary, path, index.encode(values))
    finally:
        markers.remove(temporary)
    if failure:
        faults.log_unwritable(path, failure, "index")


def _write(temporary: str, path: str, content: bytes) -> OSError | None:
    """A cache needs no fsync."""
    try:
        with open(temporary, "r+b") as file:
            file.write(content)
        os.replace(temporary, path)
    except FileNotFoundError:
        return None
    except OSError as error:  # A full disk, or Windows while another hook reads it.
        return error
    return None
