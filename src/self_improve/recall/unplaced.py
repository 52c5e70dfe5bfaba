"""The lessons that reach no agent, because the folder in which they were learned is gone."""

from __future__ import annotations

import os
from collections import Counter

from self_improve.recall import catalog
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import projects


def gone_folders(book: Ledger) -> list[str]:
    """The projects of the ledger that are not on the disk, the one with the latest session first."""
    folders = [session.project for session in book.tally.sessions()]
    folders += [lesson.words.project for lesson in book.lessons.all(with_evidence=False)]
    return [folder for folder in dict.fromkeys(folders) if folder and not os.path.isdir(folder)]


def by_folder(book: Ledger, here: Project) -> dict[str, int]:
    """How many each gone folder has, if any. Those that are served `here` are left out."""
    gone = gone_folders(book)
    if not gone:
        return {}
    in_use = projects.remotes_in_use()
    owners = {name: folder for folder in gone for name in Project(folder).ids if name not in in_use}
    found = Counter[str | None]()
    for known in catalog.load([workspace.global_workspace()], book=book, forgiving=True).known:
        if known.is_live and not known.applies_in(here):
            found[owners.get(known.entry.get("project-id"))] += 1
    return {folder: found[folder] for folder in gone if found[folder]}
