"""Gathers the workspaces' Markdown for an export."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from self_improve.events import clock
from self_improve.exchange import bundle
from self_improve.exchange.batch import key_of, origin
from self_improve.exchange.bundle import Bundle
from self_improve.recall import catalog, views
from self_improve.store.disk import files, places
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.problem import Refused
from self_improve.text.redaction.entry_text import redact_entries
from self_improve.text.redaction.redact import redact


def exporter() -> str:
    """Tells `import` that an export is this user's own backup, without naming the machine."""
    return key_of(platform.node(), places.state_dir())


def pack(workspaces: list[Workspace], today: date, masks_secrets: bool) -> tuple[Bundle, list[str]]:
    """Also returns what the user should know about it."""
    records = [views.record(known) for known in catalog.load(workspaces, today).known]
    if masks_secrets:
        records = [
            {name: redact(value) if isinstance(value, str) else value for name, value in old.items()} for old in records
        ]
    packed, remarks = Bundle({"exported": clock.stamp(clock.now()), "exporter": exporter()}, {}), []
    for place in workspaces:
        if not place.is_global:
            project = Project(os.path.realpath(place.base))
            packed.manifest["project"] = {"name": project.name, "id": project.ids[0]}
        for file in _markdown(place):
            name = f"{'global' if place.is_global else 'project'}/{file.relative_to(place.base).as_posix()}"
            if place.leads_out(file) or not bundle.may_hold(name):
                cause = "it links out of the project" if place.leads_out(file) else "`import` would refuse its name"
                remarks.append(f"{origin(file)} is left out: {cause}.")
                records = [record for record in records if record["file"] != str(file)]
                continue
            raw = file.read_bytes()
            masked = files.recoded(raw, redact_entries)
            packed.files[name] = masked if masks_secrets else raw
            if masked != raw and not masks_secrets:
                remarks.append(f"{origin(file)} may hold a secret, and is exported as it is. --redact masks secrets.")
    packed.manifest["entries"] = records
    if len(packed.files) > bundle.MOST_FILES or sum(map(len, packed.files.values())) > bundle.MOST_BYTES // 2:
        raise Refused(
            f"The notes come to over {bundle.MOST_BYTES >> 21} MB or {bundle.MOST_FILES} files, which `import` would "
            "refuse. Move the largest out of memory/, and try again."
        )
    return packed, remarks


def _markdown(place: Workspace) -> Iterator[Path]:
    for folder in (place.directory, place.base / "memory"):
        yield from (file for file in sorted(folder.rglob("*")) if file.suffix.lower() == ".md" and file.is_file())
