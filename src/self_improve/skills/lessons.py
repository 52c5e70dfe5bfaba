"""What a draft may say of an entry, and which entries belong together."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from self_improve.recall.catalog import KnownEntry
from self_improve.skills import skill_names
from self_improve.skills.jobs import job_of
from self_improve.skills.portable import portable
from self_improve.store.entries.workspace import Project
from self_improve.text.excerpt import one_line
from self_improve.text.language.terms import terms
from self_improve.text.shell import reading
from self_improve.text.shell.programs import HAS_VERBS

_SIZES = ((5, "agent"), (3, "skill"), (2, "command"))
_ENTRY_ID = re.compile(r"\b(?:LRN|ERR)-[\w-]+")
_ALSO_WORDS = frozenset("go make just task".split())


@dataclass(frozen=True)
class Cluster:
    name: str
    subject: str
    members: list[KnownEntry]

    @property
    def form(self) -> str:
        return next(form for size, form in _SIZES if len(self.members) >= size)


def advice(known: KnownEntry, project: Project) -> str:
    """Empty if it has none."""
    entry = known.entry
    if entry.kind == "feature" or (entry.kind == "error" and not entry.fix):
        return ""
    if known.as_learned and known.as_learned.facts:
        return one_line(portable(known.as_learned.rule or entry.fix, project.root), 1000)
    # The summary of an observed error may quote its output.
    summary = "" if entry.kind == "error" and (known.lesson or entry.source == "observed") else entry.summary
    if summary and summary[-1] not in ".!?。":
        summary += "."
    return one_line(portable(f"{summary} {entry.fix}", project.root), 1000)


def jobs(known: KnownEntry) -> list[str]:
    """The commands that it is about."""
    entry = known.entry
    failed = known.lesson.words.context if known.lesson and entry.kind == "error" else ""
    quoted = re.findall(r"`([^`]+)`", failed)[:1]
    text = entry.fix if entry.kind == "error" else f"{entry.summary} {entry.fix}"
    quoted += [span for span in re.findall(r"`([^`]+)`", text) if " " in span or span in HAS_VERBS]
    found = (job_of(step) for command in quoted for step in reading.read(command).jobs)
    return list(dict.fromkeys(filter(None, found)))


def usable(everything: list[KnownEntry], project: Project) -> list[KnownEntry]:
    """What may go into a draft without being named."""
    live = (known for known in everything if known.is_live and known.applies_in(project) and not known.is_foreign)
    return [known for known in live if not known.is_withheld and advice(known, project)]


def clusters(lessons: list[KnownEntry], project: Project) -> list[Cluster]:
    """Largest first. A lesson is in one at most."""
    open_ones = {known.entry.id: known for known in lessons if known.entry.status != "promoted_to_skill"}
    groups: dict[str, dict[KnownEntry, None]] = defaultdict(dict)
    for known in open_ones.values():
        for subject in _subjects(known, project):
            groups[subject][known] = None
        linked = [
            open_ones[other_id] for other_id in _ENTRY_ID.findall(known.entry.get("see also")) if other_id in open_ones
        ]
        if linked:
            groups[skill_names.of_words(advice(known, project), 3).replace("-", " ")] |= dict.fromkeys([known, *linked])
    found, names, taken = [], set[str](), set[KnownEntry]()
    for subject, group in sorted(groups.items(), key=lambda pair: (-len(pair[1]), " " in pair[0], pair[0])):
        members = [known for known in group if known not in taken]
        distinct = list({advice(known, project): known for known in members}.values()) if len(members) > 1 else []
        if len(distinct) > 1:
            taken.update(members)
            name = skill_names.unique(f"{skill_names.of_words(subject) or 'related'}-lessons", names)
            found.append(Cluster(name, subject or "these lessons", distinct))
    return sorted(found, key=lambda cluster: -len(cluster.members))


def _subjects(known: KnownEntry, project: Project) -> set[str]:
    """Its area, its tags, its programs, and pairs of its words: one shared word is mostly chance."""
    entry = known.entry
    labels = re.split(r"[,|]", portable(f"{entry.get('area')},{entry.get('tags')}").lower())
    found = {one_line(label, 40) for label in labels} | {job.split()[0] for job in jobs(known)}
    if entry.kind == "learning":
        said = re.findall(r"[^\W\d_]{2,}", re.sub(r"<[\w-]+>", "", portable(entry.summary, project.root)).lower())
        words = [word for word in dict.fromkeys(said) if word.isascii() and terms(word)][:10]
        found |= (HAS_VERBS - _ALSO_WORDS).intersection(words)
        found |= {" ".join(pair) for pair in combinations(sorted(words), 2)}
    return found - {""}
