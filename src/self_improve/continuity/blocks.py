"""Keeps a block for each session in a Markdown file. What the user writes there, even inside a block, stays."""

from __future__ import annotations

import os
import re
from pathlib import Path

from self_improve.events import clock
from self_improve.events.digest import digest, file_name
from self_improve.store.disk import files, places
from self_improve.text.newlines import newline_of

_BLOCK = re.compile(
    r"<!-- self-improve session (\S+) (\d+) (\w+) -->[^\S\n]*\n((?:(?!.*<!-- self-improve session ).*\n)*?)"
    r"<!-- end of \1 -->[ \t]*(?:\r?\n){0,2}"
)
_ENDED_KEPT, _OPEN_KEPT = 5, 20
_KEPT_FOR = 7 * clock.DAY


def put(file: Path, title: str, session: str, lines: list[str], time: float, has_ended: bool) -> None:
    """With no lines, the session's block goes. So do old ones, which keeps the file bounded."""
    record = places.state("rendered", file_name(str(file)))
    ours = set(places.read_private(record).split())
    # Before the file changes, so that after a kill our lines are not taken for the user's.
    places.write_private(record, "".join(f"{digest(line)}\n" for line in lines if digest(line) not in ours))
    ours |= set(map(digest, lines))

    def change(text: str) -> str:
        newline, blocks = newline_of(text), list(_BLOCK.finditer(text))
        opening = f"<!-- self-improve session {session} {int(time)} {'ended' if has_ended else 'open'} -->"
        own = newline.join([opening, *lines, f"<!-- end of {session} -->", "", ""]) if lines else ""
        going = _outdated([block for block in blocks if block[1] != session])

        def replaced(block: re.Match[str]) -> str:
            if block[1] != session and block[1] not in going:
                return block[0]
            theirs = [line for line in block[4].splitlines() if line.strip() and digest(line) not in ours]
            return own * (block[1] == session) + "".join(line + newline for line in theirs) + newline * bool(theirs)

        text = _BLOCK.sub(replaced, text)
        if not own or any(block[1] == session for block in blocks):
            return text
        text = text or f"# {title}{newline}"
        return text + newline * (0 if text.endswith(newline * 2) else 1 if text.endswith(newline) else 2) + own

    files.edit(file, change)
    left = {digest(line) for block in _BLOCK.finditer(files.read(file)) for line in block[4].splitlines()}
    if len(ours) > 2 * len(left) + 200:
        places.write_private(f"{record}.new", "\n".join([*ours & left, ""]), os.O_TRUNC)
        os.replace(f"{record}.new", record)


def _outdated(blocks: list[re.Match[str]]) -> set[str]:
    going = set()
    for state, kept in (("ended", _ENDED_KEPT), ("open", _OPEN_KEPT)):
        own = sorted((block for block in blocks if block[3] == state), key=lambda block: -int(block[2]))
        going |= {it[1] for at, it in enumerate(own) if at >= kept or clock.now() - int(it[2]) > _KEPT_FOR}
    return going
