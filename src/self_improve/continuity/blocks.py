"""Keeps a block for each session in a Markdown file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

from self_improve.events import clock
from self_improve.events.digest import digest, file_name
from self_improve.store.disk import files, markers, places
from self_improve.text.markdown.blocks import Blocks

_BLOCKS = Blocks("session", r" (?P<time>\d+) (?P<state>\w+)", is_spaced=True)
_ENDED_KEPT, _OPEN_KEPT = 5, 20
_KEPT_FOR = 7 * clock.DAY


def put(file: Path, title: str, session: str, lines: list[str], time: float, has_ended: bool) -> None:
    """With no lines, the session's block goes. So do old ones, which keeps the file bounded."""
    record = places.state("rendered", file_name(str(file)))
    ours = set(markers.lines(record))
    # Before the file changes, so that after a kill our lines are not taken for the user's.
    markers.append(record, *(digest(line) for line in lines if digest(line) not in ours))
    ours |= set(map(digest, lines))

    def is_ours(line: str) -> bool:
        return digest(line) in ours

    def change(text: str) -> str:
        going = _outdated([block for block in _BLOCKS.find(text) if block["name"] != session])
        text = _BLOCKS.without(text, going, is_ours)
        if lines and not text:
            text = f"# {title}\n"
        return _BLOCKS.put(text, session, lines, is_ours, f" {int(time)} {'ended' if has_ended else 'open'}")

    files.edit(file, change, private=True)
    left = {digest(line) for block in _BLOCKS.find(files.read(file)) for line in block["body"].splitlines()}
    if len(ours) > 2 * len(left) + 200:
        markers.replace_atomically(record, "\n".join([*ours & left, ""]), temporary=f"{record}.new")


def reword(file: Path, change: Callable[[str], str]) -> None:
    """Our own lines, which stay ours."""
    record = places.state("rendered", file_name(str(file)))
    ours = set(markers.lines(record))
    new = {line: change(line) for line in files.read(file).splitlines() if digest(line) in ours}
    if new:
        markers.append(record, *(digest(line) for line in new.values() if digest(line) not in ours))
        files.edit(file, lambda text: re.sub(r"[^\r\n]+", lambda line: new.get(line[0], line[0]), text))
        files.make_private(file)


def authors(file: Path) -> tuple[bool, bool]:
    """Whether we have written in the file, and whether somebody else has."""
    record = places.state("rendered", file_name(str(file)))
    ours, text = set(markers.lines(record)), files.read(file)
    rest = _BLOCKS.without(text, {block["name"] for block in _BLOCKS.find(text)}, lambda line: digest(line) in ours)
    return os.path.exists(record), len([line for line in rest.splitlines() if line.strip()]) > 1  # One is the title.


def _outdated(blocks: list[re.Match[str]]) -> set[str]:
    going = set()
    for state, kept in (("ended", _ENDED_KEPT), ("open", _OPEN_KEPT)):
        own = sorted((block for block in blocks if block["state"] == state), key=lambda block: -int(block["time"]))
        going |= {
            match["name"] for at, match in enumerate(own) if at >= kept or clock.now() - int(match["time"]) > _KEPT_FOR
        }
    return going
