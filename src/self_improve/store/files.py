"""The one way that text is read from and written to a user's file: losslessly and atomically."""

from __future__ import annotations

import codecs
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from self_improve.store.problem import Busy, Refused


def _codec(raw: bytes) -> tuple[str, str]:
    """Windows PowerShell writes UTF-16. The byte order mark stays in the text, so that it is written back."""
    for mark, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if raw.startswith(mark) and len(raw) % 2 == 0:
            return name, "surrogatepass"
    return "utf-8", "surrogateescape"


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def read(path: Path) -> str:
    raw = read_bytes(path)
    return raw.decode(*_codec(raw))


def recoded(raw: bytes, change: Callable[[str], str]) -> bytes:
    codec = _codec(raw)
    return change(raw.decode(*codec)).encode(*codec)


def edit(path: Path, change: Callable[[str], str]) -> bool:
    """Applies `change` to the text, again if an editor saved meanwhile. Returns whether anything changed."""
    for _ in range(5):
        raw = read_bytes(path)
        new = recoded(raw, change)
        if new == raw:
            return False
        if write(path, new, replacing=raw):
            return True
    raise Busy(f"{path} keeps changing while it is being written. Close what is writing it, and try again.")


def write(path: Path, content: bytes, replacing: bytes | None = None) -> bool:
    """Replaces the file that a symlink points to, and keeps its mode."""
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise Refused(f"{target} is read-only. Make it writable, and try again.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Writers take turns, so one name will do, and the next writer clears what a killed one left.
    temporary = target.with_name(f".{target.name}.new")
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replacing is not None and read_bytes(target) != replacing:
            return False
        os.replace(temporary, target)
        return True
    finally:
        temporary.unlink(missing_ok=True)
