"""All that one reflection knows about a project."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.hosts import table
from self_improve.hosts.host import Host
from self_improve.learn import entry_values
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import targets
from self_improve.store.disk import config, places
from self_improve.store.entries import drafts, markdown, workspace
from self_improve.store.entries.entry import PREFIXES, SECTIONS
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger.change import Proposal, ProposalKind
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson


class Reflection:
    def __init__(self, book: Ledger, project: Project, attended: bool) -> None:
        self.book, self.project, self.attended = book, project, attended
        self.settings_of = cache(config.values)
        self.settings = self.settings_of(project.root)
        self.now = clock.now()
        self.loaded: dict[tuple[Host, str], dict[Path, str]] = {}
        self.reload()

    def reload(self) -> None:
        self.catalog = catalog.load(workspace.for_reading(self.project), book=self.book)
        self.everything = self.catalog.known
        self.known = [known for known in self.everything if known.applies_in(self.project)]

    def imagine(self, lessons: Sequence[Lesson]) -> None:
        day = clock.day(self.now)
        for number, lesson in enumerate(lessons, 1):
            kind, place = lesson.words.kind, workspace.global_workspace() if lesson.words.everywhere else self.place
            name = f"{PREFIXES[kind]}-{day.replace('-', '')}-NEW{number}"
            text = drafts.render(entry_values.draft(lesson), name, SECTIONS, self.now)
            entry, written = markdown.parse(text, place.file(kind)).entries[0], entry_values.values(lesson)
            if lesson.applies_in(self.project.origin):
                self.known.append(
                    KnownEntry(entry, place, replace(lesson, written=written), date.fromisoformat(day), {})
                )

    @property
    def live(self) -> list[KnownEntry]:
        """What arrived in a clone never promotes itself."""
        return [known for known in self.known if known.is_live and not known.is_foreign]

    def loaded_beside(self, proposal: Proposal) -> dict[Path, str]:
        """What the host that would load this rule loads already."""
        known = self.subject_of(proposal)
        root = self.project.root
        host, root = targets.home_of(known, root) if known else (table.named(table.DEFAULT), root)
        if (host, root) not in self.loaded:
            self.loaded[host, root] = host.instructions().loaded(root)
        return self.loaded[host, root]

    @cached_property
    def place(self) -> Workspace:
        return workspace.for_writing(self.project) if self.attended else workspace.global_workspace()

    def note_file(self, name: str) -> Path:
        """Beside `.learnings/` if the user keeps one there, else inside it."""
        return self.place.base / name if (self.place.base / name).exists() else self.place.directory / name

    def subject_of(self, proposal: Proposal) -> KnownEntry | None:
        return next((known for known in self.known if proposal.is_about(known.entry)), None)

    def may_write(self, known: KnownEntry) -> bool:
        return known.workspace.is_global or (self.attended and not known.workspace.is_only_read)

    def proposal(
        self, kind: ProposalKind, title: str, about: list[KnownEntry], subject: str = "", **fields: Any
    ) -> Proposal:
        """Its id is the same each time that the same thing is proposed."""
        key = subject or about[0].entry.get("pattern-key") or about[0].entry.id
        is_global = len(about) == 1 and not about[0].project_name and not subject
        project = "" if is_global else self.project.root
        evidence = [f"{places.shown(str(known.entry.file))}#{known.entry.line}" for known in about] + fields.pop(
            "evidence", []
        )
        if len(about) == 1:
            fields |= {"entry_id": about[0].entry.id, "entry_file": str(about[0].entry.file)}
        fields.setdefault("weight", sum(len(known.evidence) or 1 for known in about))
        fields.setdefault("confidence", min((known.confidence for known in about), default=0.65))
        return Proposal(
            digest(f"{kind} {project} {key}")[:12], kind, title, project, key, evidence, time=self.now, **fields
        )
