"""Our skill in a host's skill folder. A receipt beside it tells our files from ones that somebody changed."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from self_improve.hosts import launch
from self_improve.store.disk import files

NAME = "self-improve"
_RECEIPT = ".installed.json"


def _shipped() -> dict[str, bytes]:
    top = Path(launch.shipped(), "skills", NAME)
    return {file.relative_to(top).as_posix(): file.read_bytes() for file in sorted(top.rglob("*.md"))}


def _checksum(content: bytes) -> str:
    """Git may change the line ends of a project's copy, and that is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _receipt(folder: Path) -> dict[str, str]:
    """It may have come with a clone, so it speaks only for files inside its folder."""
    try:
        listed = json.loads(files.read_bytes(folder / _RECEIPT))["files"].items()
        return {name: str(value) for name, value in listed if folder.resolve() in (folder / name).resolve().parents}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def is_ours(folder: Path) -> bool:
    return bool(_receipt(folder))


def objection(folder: Path) -> str:
    """Why the folder must be left as it is, if it must."""
    receipt, shipped = _receipt(folder), _shipped()
    if os.path.lexists(folder) and not folder.is_dir():
        return "it is not a folder"
    for name in {**shipped, **receipt}:
        # What we ship counts too, since an install may have been killed before it wrote the receipt.
        known = (receipt.get(name), _checksum(shipped[name]) if name in shipped else None)
        if (folder / name).exists() and _checksum(files.read_bytes(folder / name)) not in known:
            return f"its {name} was edited" if receipt else "it holds another skill of that name"
    return ""


def outdated(folder: Path) -> dict[Path, bytes]:
    """What `install` has to write, the receipt last."""
    wanted = _shipped()
    receipt = {"version": 1, "files": {name: _checksum(content) for name, content in wanted.items()}}
    wanted[_RECEIPT] = json.dumps(receipt, indent=2).encode() + b"\n"
    return {
        folder / name: content
        for name, content in wanted.items()
        if _checksum(files.read_bytes(folder / name)) != _checksum(content)
    }


def install(folder: Path) -> None:
    """Ask for an `objection` first, here and in `remove`."""
    _delete(folder, _receipt(folder).keys() - _shipped().keys())
    for file, content in outdated(folder).items():
        files.write(file, content)


def remove(folder: Path) -> None:
    _delete(folder, set(_receipt(folder)))
    _delete(folder, {_RECEIPT})


def _delete(folder: Path, names: set[str]) -> None:
    for name in names:
        files.remove(folder / name)
        for parent in (folder / name).parents:
            if parent.is_relative_to(folder.parent):
                with suppress(OSError):  # It holds something else.
                    parent.rmdir()
