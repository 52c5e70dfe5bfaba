"""Lists the high-risk proposals that wait in OUTSTANDING.md. The rest of that file is the user's."""

from __future__ import annotations

import re

from self_improve.events.digest import digest
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files
from self_improve.text.excerpt import one_line
from self_improve.text.markdown.blocks import Blocks

TITLE = "# Outstanding\n\n"
_BLOCKS = Blocks("waiting")
_OURS = re.compile(r"^## Waiting for approval: |`self-improve-hook approve \w+`\)$")


def update(reflection: Reflection) -> None:
    proposals = reflection.book.journal.proposals().values()
    # One global file serves every project, so each has a block of its own.
    for owner in ("", reflection.project.root) if reflection.place.is_global else (reflection.project.root,):
        waiting = [
            proposal
            for proposal in proposals
            if (proposal.status, proposal.risk, proposal.project) == ("waiting", "high", owner)
        ]
        name = reflection.project.name if owner else "this machine"
        items = [
            f"- {one_line(proposal.title, 240)} ({proposal.reason}; `self-improve-hook approve {proposal.id}`)"
            for proposal in waiting
        ]
        _write_block(reflection, digest(owner)[:8], [f"## Waiting for approval: {name}", *items] if items else [])


def is_only_ours(text: str) -> bool:
    rest = _BLOCKS.without(text, {block["name"] for block in _BLOCKS.find(text)}, _is_ours)
    return rest.strip() == TITLE.strip()


def _is_ours(line: str) -> bool:
    return bool(_OURS.search(line))


def _write_block(reflection: Reflection, name: str, lines: list[str]) -> None:
    file = reflection.note_file("OUTSTANDING.md")

    def change(text: str) -> str:
        if lines and not text:
            text = TITLE
        return _BLOCKS.put(text, name, lines, _is_ours)

    if change(files.read(file)) != files.read(file):
        reflection.place.check_inside(file)
        files.edit(file, change)
