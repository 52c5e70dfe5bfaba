"""Where drafts wait for the user: `skills/_drafts/`, out of every host's sight."""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.skills.draft_text import Draft
from self_improve.store.disk import files
from self_improve.store.entries import edits, manual
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import Workspace
from self_improve.store.problem import Refused

FILES = {"skill": "SKILL.md", "command": "COMMAND.md", "agent": "AGENT.md"}
# OpenClaw loads every SKILL.md below a workspace's `skills/`, but looks no deeper once it has found one.
_FENCE = """---
name: skill-drafts
description: Not a skill. It keeps OpenClaw from loading the drafts in this folder.
disable-model-invocation: true
user-invocable: false
---

To use a draft, move its folder out of this one.
"""
_SEAL = re.compile(r"\n<!-- drafted from (\S+), (\w+) -->\n\Z")


def put(draft: Draft, place: Workspace) -> Path:
    """Hold the writer's lock."""
    drafts_folder = place.base / "skills" / "_drafts"
    file, fence = drafts_folder / draft.name / FILES[draft.form], drafts_folder / "SKILL.md"
    for target in (file, fence):
        place.check_inside(target)
    # A cluster that has grown takes another form, and its old draft goes.
    earlier = [it for name in FILES.values() if (it := file.with_name(name)).exists()]
    for old in earlier:
        _check_replaceable(old, draft.source)
    if not place.is_global and not fence.exists():
        files.write(fence, _FENCE.encode())
    files.write(file, f"{draft.text}\n<!-- drafted from {draft.source}, {digest(draft.text)} -->\n".encode())
    for old in set(earlier) - {file}:
        files.remove(old)
    return file


def link(entry: Entry, draft: Path, place: Workspace) -> None:
    """Notes in the entry that it has become this draft. Hold the writer's lock."""

    def promoted(current: Entry) -> str:
        changed = edits.alone(current, edits.with_status(current, "promoted_to_skill"))
        return edits.with_values(changed, {"Skill-Path": draft.parent.relative_to(place.base).as_posix()})

    manual.edit(entry, promoted)


def _check_replaceable(file: Path, source: str) -> None:
    text = files.read(file).replace("\r\n", "\n")
    seal = _SEAL.search(text)
    if not seal or seal[2] != digest(text[: seal.start()]):
        raise Refused(f"{file} was edited, and is left alone. Move it away, or choose another name with --name.")
    if seal[1] != source:
        raise Refused(f"{file} was drafted from {seal[1]}, and is left alone. Choose another name with --name.")
