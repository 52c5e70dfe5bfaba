"""The temporary files that a writer makes among the user's, so that the next writer can clear a killed one's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from self_improve.store.disk import markers, places

LOCK_MARK = b"self-improve-hook\n"
_noted: set[Path] | None = None


@contextmanager
def tracked() -> Iterator[None]:
    """Hold the writer's lock."""
    global _noted
    _clear()
    _noted = set()
    try:
        yield
    finally:
        _noted = None
        _clear()


def note(path: Path) -> None:
    """Before it is made. Without the writer's lock it is not noted, or a writer could take it away while in use."""
    if _noted is not None and path not in _noted:
        _noted.add(path)
        with suppress(OSError):  # Tidiness is no reason to refuse a write.
            markers.append(places.state("leftovers"), str(path.absolute()))


def _clear() -> None:
    record = places.state("leftovers")
    with suppress(OSError):
        for path in map(Path, markers.lines(record)):
            with suppress(OSError, ValueError):
                is_temporary = path.name.startswith(".") and path.suffix == ".new"
                if is_temporary or (path.name == ".drain.lock" and path.read_bytes() == LOCK_MARK):
                    path.unlink()
        markers.remove(record)
