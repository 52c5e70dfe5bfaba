"""Which file a lesson's entry belongs in."""

from __future__ import annotations

from collections.abc import Sequence

from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.lesson import Evidence, Words


def file_for(words: Words, evidence: Sequence[Evidence]) -> str:
    """Neither what is about the machine nor what only unattended runs have shown goes into a checkout."""
    project = Project(words.project, words.repo)
    if words.everywhere or all(item.unattended for item in evidence):
        return str(workspace.for_machine(project).file(words.kind))
    return str(workspace.for_writing(project).file(words.kind))
