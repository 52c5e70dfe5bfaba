"""Reads git's refs from its files. A hook has no time to start git."""

import os

from self_improve.store.disk import places


def _text(*parts: str) -> str:
    try:
        return places.read_private(os.path.join(*parts)).strip()
    except OSError:
        return ""


def _directories(folder: str) -> tuple[str, str]:
    """The worktree's own, and the one that all worktrees share."""
    checkout = places.find_checkout(folder)
    own = os.path.join(checkout, ".git")
    own = own if os.path.isdir(own) else os.path.join(checkout, _text(own).removeprefix("gitdir:").strip())
    return own, os.path.join(own, _text(own, "commondir"))


def branch(folder: str) -> str:
    return _text(_directories(folder)[0], "HEAD").partition("refs/heads/")[2]


def remote(folder: str) -> str:
    """Of the present branch."""
    section = _text(_directories(folder)[1], "config").partition(f'[branch "{branch(folder)}"]')[2].partition("[")[0]
    return section.partition("remote =")[2].partition("\n")[0].strip() or "origin"


def commit(folder: str, ref: str = "HEAD") -> str:
    """Empty if there is none."""
    own, common = _directories(folder)
    value = _text(own if ref == "HEAD" else common, ref)
    if value.startswith("ref: "):
        ref = value[5:]
        value = _text(common, ref)
    if not value:
        before, found, _ = f"{_text(common, 'packed-refs')}\n".partition(f" {ref}\n")
        value = before.rpartition("\n")[2] if found else ""
    return value if len(value) in (40, 64) and not value.strip("0123456789abcdef") else ""
