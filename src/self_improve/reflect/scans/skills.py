"""A repeated error goes into the `## Learned` section of the skill that it is about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz import fuzz

from self_improve.events import clock
from self_improve.hosts import bundled_skill, table
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import propose, recurrence, targets
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal

_SAYS_LITTLE = frozenset("skill skills helper helpers tool tools guide workflow best practices code test tests".split())


def scan(reflection: Reflection) -> Iterator[Proposal]:
    root = reflection.project.root
    skills = _skills(root)
    for known in reflection.live if skills else ():
        if not (known.entry.kind == "error" and known.entry.fix and recurrence.recurs(known, reflection)):
            continue
        rule, held = propose.words(known)
        skill = next((it for it in skills if _suits(known, it, root) and _is_about(known, it.parent.name)), None)
        if rule and skill and not lines.marked(files.read(skill), known.entry.id):
            yield _proposal(reflection, known, skill, rule, held)


def _skills(root: str) -> list[Path]:
    folders = dict.fromkeys(folder for host in table.every() for folder in host.instructions().skill_folders(root))
    found = [file for folder in folders for file in sorted(folder.glob("*/SKILL.md"))]
    # A line in our own skill would stop its upgrades, and `_drafts` only holds the fence that hides the drafts.
    return [file for file in found if file.parent.name not in (bundled_skill.NAME, "_drafts")]


def _proposal(reflection: Reflection, known: KnownEntry, skill: Path, rule: str, held: str) -> Proposal:
    if targets.is_in_checkout(str(skill), reflection.project.root) and reflection.settings["rule_files"] != "team":
        held = held or "the team shares that skill"
    source = f".learnings/{known.entry.file.name}#L{known.entry.line}"
    line = lines.rule_line(f"[{clock.day(reflection.now)}] {rule} Source: {source}", known.entry.id)
    title = f"Teach the {skill.parent.name} skill: {rule.rstrip('.')}"
    edit, risk = Edit(str(skill), line, section="## Learned"), "high" if held else "medium"
    return reflection.proposal("skill", title, [known], risk=risk, rule=rule, edit=edit, held=held)


def _suits(known: KnownEntry, skill: Path, root: str) -> bool:
    """A project's skill is shared with the team, and the user's own is loaded in every project."""
    if targets.is_in_checkout(str(skill), root):
        return not targets.is_about_the_machine(known)
    return known.entry.get("scope") == "global"


def _is_about(known: KnownEntry, name: str) -> bool:
    said = re.findall(r"[a-z0-9]+", f"{known.entry.get('context')} {known.entry.get('area')}".lower())
    parts = [part for part in re.findall(r"[a-z0-9]{3,}", name.lower()) if part not in _SAYS_LITTLE]
    return bool(parts) and 2 * sum(any(fuzz.ratio(part, word) >= 85 for word in said) for part in parts) >= len(parts)
