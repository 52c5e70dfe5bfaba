"""An idea that the user ranked high in OUTSTANDING.md, and then left, becomes a ticket."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.reflect.reflection import Reflection
from self_improve.reflect.scans import wins
from self_improve.store.disk import files, places
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import dates
from self_improve.text.markdown import outline

_RANKED = re.compile(
    r"(?:#{2,} +|\| *)?#?[1-3] *[.)|] +(?:\[ \] )?(\S[^|]*)|[-*] (?:\[ \] )?(.*(?:\bP[01]\b|[\[(*](?i:high)\b).*)"
)
_DONE = re.compile(r"(?i)\[x\]|~~|✅|\b(?:done|shipped|dropped|completed?|rejected)\b|已完成")


def scan(reflection: Reflection) -> Iterator[Proposal]:
    root = Path(reflection.project.root)
    candidates = (reflection.note_file("OUTSTANDING.md"), root / "OUTSTANDING.md", root / "workspace/OUTSTANDING.md")
    for file in filter(Path.is_file, dict.fromkeys(candidates)):
        for number, line, idea in list(_ideas(files.read(file)))[:3]:
            name = digest(idea)[:8]
            since = min(filter(None, [dates.day_in(line), _first_seen(reflection, name, file)]))
            days = int((reflection.now - clock.parse(since)) // clock.DAY)
            # One global file serves every project.
            if days >= wins.IDLE_DAYS and idea not in files.read(reflection.note_file("NEXT_TICKET.md")):
                where = f"{places.shown(str(file))}#{number}"
                yield wins.ticket(reflection, [], idea, days, subject=f"idea.{name}", evidence=[where])


def _ideas(text: str) -> Iterator[tuple[int, str, str]]:
    is_closed = False
    for line in (line for line in outline.read(text) if not line.is_fenced):
        ranked = _RANKED.match(line.text[:600])
        if line.level and not ranked:
            is_closed = bool(_DONE.search(line.heading)) or line.heading.startswith(("Theses", "Waiting for approval"))
        if ranked and not (is_closed or _DONE.search(line.text)):
            yield line.number, line.text, one_line(redacted((ranked[1] or ranked[2]).replace("**", "")), 160)


def _first_seen(reflection: Reflection, name: str, file: Path) -> str:
    """The file's own time moves with every edit of it, ours too."""
    noted = (subject.partition(":") for subject in About.IDEA.accepted_in(reflection.book.flags()))
    day = next((day for own, _, day in noted if own == name), "")
    if not day:
        day = clock.day(min(reflection.now, file.stat().st_mtime))
        reflection.book.set_flag(About.IDEA.of(name, day), True)
    return day
