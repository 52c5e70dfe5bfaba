"""Brings what is known about a project along when its folder has moved. Doing it twice changes nothing."""

from __future__ import annotations

from pathlib import Path

from self_improve.store.disk import files, json_lines, places
from self_improve.store.entries import markdown, workspace
from self_improve.store.entries.identity import name_of
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.verdicts import About
from self_improve.store.state import switch


def follow(book: Ledger) -> bool:
    """Returns whether anything moved."""
    noted = Path(places.state("moves"))
    moves = [it for it in map(json_lines.parse, files.read_bytes(noted).splitlines()) if it]
    for old, new in ((it["from"], it["to"]) for it in moves):
        book.purge.move(old, new, (Project(old).name, Project(new).name))
        _rename_verdicts(book, Workspace(Path(old)), Workspace(Path(new)))
        if workspace.is_pinned(Path(old)):
            workspace.pin(Path(new))
        if switch.is_turned_off(old):
            switch.turn(new, on=False)
        book.commit()
    files.remove(noted)
    return bool(moves)


def _rename_verdicts(book: Ledger, old: Workspace, new: Workspace) -> None:
    """Those that are filed under a digest of an entry's path."""
    verdicts = book.verdicts()
    for kind in FILES:
        for entry in markdown.load(new.file(kind)).entries:
            before, after = (name_of(str(it.file(kind)), entry.id) for it in (old, new))
            for about in (it for it in (About.MUTE, About.WORDS) if it.of(before) in verdicts):
                book.set_verdict(about.of(after), verdicts[about.of(before)])
