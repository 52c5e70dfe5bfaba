"""What is wrong, expired or stale in a workspace's entries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from self_improve.store.entries import identity
from self_improve.store.entries.entry import ACTIVE, FIELDS, SOURCES, STATUSES, Entry, as_date
from self_improve.store.entries.markdown import Document
from self_improve.store.entries.workspace import Workspace
from self_improve.text import keys
from self_improve.text.checks import vocabulary

_KEY_LINE = re.compile(r"^(?:- |\*\*)Pattern-Key\b", re.MULTILINE)


@dataclass(frozen=True)
class Note:
    level: str
    id: str
    problem: str
    file: str
    line: int


def real_entries(documents: list[Document]) -> list[Entry]:
    return [entry for document in documents for entry in document.entries if entry.status != "example"]


def lacks_metadata(entry: Entry) -> bool:
    return not all(entry.get(name) for name in ("source", "scope", "verified"))


def check(documents: list[Document], today: date) -> list[Note]:
    notes = [
        Note(level, document.file.name, problem, str(document.file), line)
        for document in documents
        for level, line, problem in document.flaws
    ]
    entries = real_entries(documents)
    first = {(entry.file.parent, entry.id): entry for entry in reversed(entries)}
    for entry in entries:
        found = [*invalid(entry), *_links(entry, first)]
        notes += [Note(level, entry.id, problem, str(entry.file), entry.line) for level, problem in found]
    for document in documents:
        notes += [
            Note("WARN", entry.id, problem, str(entry.file), entry.line) for entry, problem in _merged_badly(document)
        ]
    for entry in sorted(entries, key=lambda entry: entry.status != "promoted"):
        notes += [Note(level, entry.id, problem, str(entry.file), entry.line) for level, problem in _aged(entry, today)]
    return sorted(notes, key=lambda note: ("ERROR", "WARN", "EXPIRED", "STALE").index(note.level))


def invalid(entry: Entry) -> Iterator[tuple[str, str]]:
    # The first dialect has no fixed vocabulary in the wild, so an unknown word there is only a warning.
    level = "ERROR" if entry.dialect == FIELDS else "WARN"
    required = {"Status": "status", "Context": "context", "Content": "summary", "Action": "fix"}
    for name, part in required.items():
        if not entry.get(part) and (entry.dialect == FIELDS or name == "Status"):
            yield level, f"missing **{name}**"
    if entry.status and entry.status not in STATUSES:
        yield level, f'unknown status "{entry.get("status")}"'
    if entry.source and entry.source not in SOURCES:
        yield level, f'unknown source "{entry.get("source")}"'
    scope, verified, expires = entry.get("scope"), entry.get("verified"), entry.get("expires")
    if scope and not re.fullmatch(r"global|project:[A-Za-z0-9._-]+", scope):
        yield level, f'bad scope "{scope}"'
    if entry.get("paths") and not scope.startswith("project:"):
        yield "ERROR", "**Paths** needs a project:<name> scope"
    check = entry.part("check")
    if check and check.value and not check.is_section and (fault := vocabulary.fault_in(" ".join(check.value.split()))):
        yield "WARN", f"bad **Check**: {fault}"
    for key in keys.written_in(entry.get("keys")):
        if not keys.read(key):
            yield "WARN", f'bad key "{key[:80]}" in **Keys**: write {keys.FORMS}'
    if verified and not as_date(verified):
        yield level, f'bad **Verified** date "{verified}"'
    if expires not in ("", "never") and not as_date(expires):
        yield "ERROR", f'bad **Expires** "{expires}"'


def _links(entry: Entry, first: dict[tuple[Path, str], Entry]) -> Iterator[tuple[str, str]]:
    original = first[entry.file.parent, entry.id]
    if original is not entry:
        yield "ERROR", f"duplicate id, first used in {original.file.name} line {original.line}"
    for old_id in entry.get("supersedes").replace(",", " ").split():
        old = first.get((entry.file.parent, old_id))
        if not old:
            yield "ERROR", f"supersedes unknown id {old_id}"
        elif old.status in ACTIVE:
            yield "WARN", f"supersedes {old_id}, which is still {old.status}"


def _merged_badly(document: Document) -> Iterator[tuple[Entry, str]]:
    for entry, best in identity.twins(document.entries, not Workspace(document.file.parent.parent).is_global):
        yield entry, f"the same lesson as {best.id}; `lint --fix` keeps one active"
    for entry in document.entries:
        if len(_KEY_LINE.findall(entry.text)) > 1:
            yield entry, "two Pattern-Keys, as when a merge fuses two entries; try `lint --fix`, or part them by hand"


def _aged(entry: Entry, today: date) -> Iterator[tuple[str, str]]:
    days = entry.days_stale(today)
    if entry.status in ACTIVE and entry.is_expired(today):
        yield "EXPIRED", f"expired {entry.get('expires')}"
    elif days:
        loaded = "; its promoted rule is still loaded" if entry.status == "promoted" else ""
        limit = f"limit {entry.stale_after} for source {entry.source or 'unknown'}"
        yield "STALE", f"verified {days} days ago ({limit}){loaded}"
