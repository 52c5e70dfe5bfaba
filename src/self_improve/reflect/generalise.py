"""A lesson that several projects have each learned is proposed as global. Their own entries stay as they are."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.recall import catalog, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import BRIEF_ABOVE
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import config, places
from self_improve.store.entries import edits, manual, markdown, workspace
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import similar_sentences
from self_improve.text.language.stance import Stance, stance

_PROJECTS = 2


def proposals(reflection: Reflection) -> Iterator[Proposal]:
    """The same in every project, since they are about the machine."""
    own = workspace.for_reading(reflection.project)
    others = [place for place in catalog.all_workspaces(own) if place not in own]
    everything = reflection.everything + (catalog.load(others, book=reflection.book).known if others else [])
    local = [known for known in everything if known.project_name and _may_spread(known)]
    if len(set(map(_project, local))) < _PROJECTS:
        return
    # A global entry that the user has retired counts too: they have had their say.
    shared = [known for known in everything if not known.project_name and known.workspace.is_global]
    for group in _alike(local + shared):
        projects = {_project(known): known.project_name for known in group}
        if len(projects) >= _PROJECTS and all(known.project_name for known in group):
            yield _proposal(reflection, group, sorted(projects.values()))


def _project(known: KnownEntry) -> str:
    return known.entry.get("project-id") or known.project_name


def _may_spread(known: KnownEntry) -> bool:
    entry = known.entry
    is_advice = entry.kind == "learning" or (entry.kind == "error" and bool(entry.fix))
    is_sound = known.is_ours and known.is_live and known.confidence > BRIEF_ABOVE and not known.is_withheld
    return is_advice and is_sound and selection.teaches(known) and not (entry.get("paths") or entry.get("directory"))


def _alike(lessons: list[KnownEntry]) -> Iterator[list[KnownEntry]]:
    errors: dict[tuple[str, str], list[KnownEntry]] = {}
    said: dict[Stance, list[KnownEntry]] = {}
    for known in lessons:
        if known.entry.kind == "error":
            errors.setdefault((known.entry.summary, known.entry.fix), []).append(known)
        elif known.entry.kind == "learning" and (own := stance(known.entry.summary[:1000])).topic:
            said.setdefault(own, []).append(known)
    repeats: dict[Stance, list[Stance]] = {}
    for one, other in similar_sentences.pairs(said):
        if one.repeats(other):
            repeats.setdefault(one, []).append(other)
            repeats.setdefault(other, []).append(one)
    yield from errors.values()
    for own in sorted(said, key=lambda stance: (len(stance.topic), sorted(stance.topic))):
        if own in said:
            yield [known for stance in (own, *repeats.get(own, ())) for known in said.pop(stance, ())]


def _proposal(reflection: Reflection, group: list[KnownEntry], projects: list[str]) -> Proposal:
    """Its `details` hold the entry as it will be written, and the entries that it stands for."""
    group = sorted(
        group, key=lambda known: (not known.is_users_word, len(known.entry.summary), known.first_day, known.name)
    )
    entry = group[0].entry
    summary, fix, context, error, command, area = (
        redacted(text) for text in (entry.summary, entry.fix, *map(entry.get, ("context", "error", "command", "area")))
    )
    key = f"global.{digest(f'{summary} {fix}')[:8]}"
    metadata = {"Source": entry.source, "Scope": "global", "Pattern-Key": key, "Command": command}
    metadata |= {"Expires": entry.get("expires"), "Learned-In": ", ".join(projects)}
    title = redacted(entry.title or entry.get("category"))
    draft = Draft(entry.kind, title, "resolved", summary, context, fix, error, area=area, metadata=metadata)
    found = reflection.proposal(
        "global",
        f"Make global, as learned in {one_line(', '.join(projects), 80)}: {one_line(f'{summary} {fix}', 300)}",
        group,
        key,
        risk="high",
        held="it would apply in every project",
        weight=len(projects),
        details={"draft": asdict(draft), "entries": [[str(known.entry.file), known.entry.id] for known in group]},
    )
    return replace(found, id=digest(key)[:12], project="")


def _entry(proposal: Proposal) -> Entry | None:
    entries = markdown.load(workspace.global_workspace().file(proposal.details["draft"]["kind"])).entries
    return next((entry for entry in entries if entry.get("pattern-key") == proposal.pattern_key), None)


def add_entry(book: Ledger, proposal: Proposal) -> None:
    """Doing it twice adds one."""
    draft, day = Draft(**proposal.details["draft"]), clock.day(clock.now())
    draft = replace(draft, metadata=draft.metadata | {"Verified": day})
    dialect = config.values(places.home())["dialect"]
    entry = _entry(proposal) or manual.add(workspace.global_workspace(), draft, day, dialect, book.lessons.entry_ids())
    catalog.vouch(book, entry)


def remove_entry(book: Ledger, proposal: Proposal) -> str:
    """Returns a remark if it had to stay."""
    entry, draft = _entry(proposal), Draft(**proposal.details["draft"])
    if entry and not edits.says(entry, draft.summary, draft.fix):
        return f"{entry.id} in {entry.file} has been reworded since, so it stays. `set-status` retires it."
    if entry:
        manual.edit(entry, lambda _: "")
        book.copies.drop(entry)
    return ""
