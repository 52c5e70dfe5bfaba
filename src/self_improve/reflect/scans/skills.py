"""A repeated error goes into the `## Learned` section of the skill that it is about."""

from __future__ import annotations

import re
from collections import Counter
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
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.lesson import Evidence
from self_improve.text.language.terms import terms
from self_improve.text.markdown import front_matter

_SAYS_LITTLE = frozenset("skill skills helper helpers tool tools guide workflow best practices code test tests".split())
_SIGHTINGS, _CALLS = 4, 10


def scan(reflection: Reflection) -> Iterator[Proposal]:
    root = reflection.project.root
    skills = _skills(root)
    for known in reflection.live if skills else ():
        if not (known.entry.kind == "error" and known.entry.fix and recurrence.recurs(known, reflection)):
            continue
        rule, held = propose.words(known)
        is_private = targets.is_about_the_machine(known)  # The team shares a project's skills.
        suitable = [path for path in skills if not (is_private and targets.is_in_checkout(str(path), root))]
        skill, doubt = _meant(known, suitable, reflection) if rule else (None, "")
        if skill and not lines.marked(files.read(skill), known.entry.id):
            yield _proposal(reflection, known, skill, rule, held or doubt)


def _meant(known: KnownEntry, skills: list[Path], reflection: Reflection) -> tuple[Path | None, str]:
    """With why the user has to confirm it, if so."""
    invoked = Counter(_invoked_before(seen, reflection) for seen in known.evidence[-_SIGHTINGS:])
    sure = [path for path in skills if invoked[path.parent.name] > 1]
    sure += [path for path in skills if _is_about(known, path.parent.name) or _is_about(known, _field(path, "name"))]
    if sure:
        return sure[0], ""
    said = set(terms(f"{known.entry.get('context')} {known.entry.get('area')}")) - set(terms(" ".join(_SAYS_LITTLE)))
    shared = {path: len(said.intersection(terms(_field(path, "description")))) for path in skills}
    best = [path for path in skills if shared[path] == max(shared.values()) >= max(2, len(said) / 2)]
    return (best[0], "only its description matches") if len(best) == 1 else (None, "")


def _field(skill: Path, name: str) -> str:
    return (front_matter.as_written(files.read(skill), name) or "")[:1024]


def _invoked_before(seen: Evidence, reflection: Reflection) -> str:
    """The skill that the agent had just taken up."""
    calls = [event for event in ledger.decoded(reflection.book.records(seen.session)) if event.kind == "call"]
    for call in [event for event in calls if event.time <= seen.time and event.outcome == "success"][
        : -_CALLS - 1 : -1
    ]:
        if call.tool.lower() == "skill":
            return call.subject.rpartition(":")[2]
        if read := re.search(r"([\w.-]+)[/\\]SKILL\.md", call.text):
            return read[1]
    return ""


def _skills(root: str) -> list[Path]:
    folders = dict.fromkeys(folder for host in table.every() for folder in host.instructions().skill_folders(root))
    found = [file for folder in folders for file in sorted(folder.glob("*/SKILL.md"))]
    # A line in our own skill would stop its upgrades, and `_drafts` only holds the fence that hides the drafts.
    return [file for file in found if file.parent.name not in (bundled_skill.NAME, "_drafts")]


def _proposal(reflection: Reflection, known: KnownEntry, skill: Path, rule: str, held: str) -> Proposal:
    if targets.is_in_checkout(str(skill), reflection.project.root) and reflection.settings["rule_files"] != "team":
        held = held or "the team shares that skill"
    elif known.project_name and not targets.is_in_checkout(str(skill), reflection.project.root):
        held = held or "it was learned in one project, and that skill is loaded in all"
    source = f".learnings/{known.entry.file.name}#L{known.entry.line}"
    line = lines.rule_line(f"[{clock.day(reflection.now)}] {rule} Source: {source}", known.entry.id)
    title = f"Teach the {skill.parent.name} skill: {rule.rstrip('.')}"
    edit, risk = Edit(str(skill), line, section="## Learned"), "high" if held else "medium"
    return reflection.proposal("skill", title, [known], risk=risk, rule=rule, edit=edit, held=held)


def _is_about(known: KnownEntry, name: str) -> bool:
    said = re.findall(r"[a-z0-9]+", f"{known.entry.get('context')} {known.entry.get('area')}".lower())
    parts = [part for part in re.findall(r"[a-z0-9]{3,}", name.lower()) if part not in _SAYS_LITTLE]
    return bool(parts) and 2 * sum(any(fuzz.ratio(part, word) >= 85 for word in said) for part in parts) >= len(parts)
