"""The one way that text is read from and written to a user's file: losslessly and atomically."""

from __future__ import annotations

import codecs
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from self_improve.store.disk import editors, leftovers
from self_improve.store.problem import Busy, Refused

_T = TypeVar("_T")
_WINDOWS = sys.platform == "win32"
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_TRIES = 5
LARGEST = 64 << 20


def patiently(path: Path, action: Callable[[], _T]) -> _T:
    """Windows denies a rename or a delete while a reader, an editor or a virus scanner has the file open."""
    for pause in _PAUSES if _WINDOWS else ():
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    try:
        return action()
    except PermissionError:
        if not _WINDOWS:
            raise
        raise Busy(
            f"{path} is open in another program, or you may not change it. Close that program, and try again."
        ) from None


def remove(path: Path) -> None:
    patiently(path, lambda: path.unlink(missing_ok=True))


def discard(path: Path) -> None:
    """For a file that the next writer clears anyway. Failing here would hide what really happened."""
    try:
        remove(path)
    except Busy:
        pass


def _form(raw: bytes) -> tuple[bytes, str, str]:
    """The byte order mark, the codec, and how to carry what is invalid. Windows PowerShell writes UTF-16.

    Python's own `utf-16` would write a big-endian file back as little-endian.
    """
    for mark, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if raw.startswith(mark) and len(raw) % 2 == 0:
            return mark, name, "surrogatepass"
    return codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b"", "utf-8", "surrogateescape"


def read_bytes(path: Path) -> bytes:
    try:
        if patiently(path, path.stat).st_size > LARGEST:
            raise Refused(f"{path} is over {LARGEST >> 20} MB, and was left alone. Move part of it to another file.")
        return patiently(path, path.read_bytes)
    except (FileNotFoundError, NotADirectoryError):
        return b""


def read(path: Path) -> str:
    return decoded(read_bytes(path))


def decoded(raw: bytes) -> str:
    """Without the byte order mark, which `encoded` puts back."""
    mark, codec, errors = _form(raw)
    return raw.removeprefix(mark).decode(codec, errors)


def encoded(text: str, like: bytes) -> bytes:
    mark, codec, errors = _form(like)
    return mark + text.encode(codec, errors)


def recoded(raw: bytes, change: Callable[[str], str]) -> bytes:
    return encoded(change(decoded(raw)), like=raw)


def edit(path: Path, change: Callable[[str], str], private: bool = False) -> bool:
    """Applies `change` to the text, again if an editor saved meanwhile. Returns whether anything changed."""
    for _ in range(_TRIES):
        editors.wait_for(path)
        raw = read_bytes(path)
        new = recoded(raw, change)
        if new == raw:
            editors.wait_for(path)
            if read_bytes(path) == raw:  # Otherwise we judged half a save.
                return False
        elif write(path, new, replacing=raw, private=private):
            return True
    raise Busy(f"{path} keeps changing while it is being written. Close what is writing it, and try again.")


def check_writable(path: Path) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise Refused(f"{path} is read-only. Make it writable, and try again.")


def make_private(path: Path) -> None:
    path.chmod(path.stat().st_mode & 0o700)


def write(path: Path, content: bytes, replacing: bytes | None = None, private: bool = False) -> bool:
    """Replaces the file that a symlink points to, and keeps its mode: if it is `private`, only the owner's part."""
    target = Path(os.path.realpath(path))
    check_writable(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Writers take turns, so one name will do, and the next writer clears what a killed one left.
    temporary = target.with_name(f".{target.name}.new")
    leftovers.note(temporary)
    remove(temporary)

    def put_in_place() -> bool:
        # Compared at every try: whoever kept the file open may have been saving it.
        if replacing is not None and read_bytes(target) != replacing:
            return False
        if replacing is not None and not _WINDOWS and editors.swap(temporary, target):
            return _keep_or_swap_back(temporary, target, replacing)
        os.replace(temporary, target)
        return True

    try:
        # On Windows a deleted file keeps its name until its last reader closes it.
        with patiently(temporary, lambda: temporary.open("xb")) as file:
            if target.exists():
                shutil.copymode(target, temporary)
            if private:
                make_private(temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return patiently(target, put_in_place)
    except OSError as error:
        error.filename = error.filename or str(target)  # A full disk names no file.
        raise
    finally:
        discard(temporary)


def _keep_or_swap_back(old: Path, target: Path, expected: bytes) -> bool:
    """An editor may have saved since the comparison, or be about to write to the file that we took away."""
    is_unchanged = False
    try:
        is_unchanged = not editors.is_being_written(old) and read_bytes(old) == expected
    finally:
        if not is_unchanged:
            editors.swap(old, target)
    return is_unchanged
