"""What stopped being true leaves: the entry is revoked, and its rule comes out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from self_improve.events import clock
from self_improve.recall import brief, catalog, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import HINT_FROM
from self_improve.reflect import propose, targets
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import edits, manual
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About, Subject

_WHY = "later calls contradicted it"


def due(reflection: Reflection) -> list[tuple[KnownEntry, str]]:
    """Entries with their new status. One that we revoked returns when its failure does."""
    found, flags = [], reflection.book.flags()
    for known in reflection.known:
        if not (known.lesson and reflection.may_write(known) and known.entry.part("status")):
            continue
        if known.is_live and known.contradictions and known.confidence < HINT_FROM:
            # If the user has set it back after these contradictions, their word stands.
            found += [] if _occasion(known) in flags else [(known, "revoked")]
        elif known.entry.status == "revoked" and _WHY in known.entry.get("status-note") and not known.contradictions:
            found.append((known, "resolved" if known.entry.fix else "pending"))
    return found


def settle(reflection: Reflection, known: KnownEntry, status: str) -> None:
    note = f"{clock.day(reflection.now)} {_WHY if status == 'revoked' else 'it failed again'}"
    manual.edit(known.entry, partial(edits.with_status, status=status, note=note))
    reflection.book.set_flag(_occasion(known), True)


def _occasion(known: KnownEntry) -> Subject:
    return About.RETIREMENT.of(known.name, len(known.evidence), known.contradictions)


def removals(reflection: Reflection) -> Iterator[Proposal]:
    """Only lines that the journal shows we wrote: a clone's entries must not reach into a rules file."""
    written = reflection.book.journal.in_force("rule", "skill")
    reasons = {known: _why_it_is_not_live(known) for known in reflection.known if not known.is_live}
    if written:
        reasons |= dict.fromkeys(_overruled_wherever_it_holds(reflection), "You said otherwise")
    for known, why in reasons.items():
        own = [change.proposal for change in written if change.proposal.is_about(known.entry)]
        for removal in propose.removals(reflection, known, [proposal.edit.file for proposal in own], why):
            is_as_written = any(removal.edit.old == proposal.edit.new for proposal in own)
            risk, held = ("medium", "") if is_as_written else ("high", "you have reworded the line")
            yield replace(removal, risk=risk, held=held, weight=removal.weight + len(own))


def misplaced(reflection: Reflection) -> Iterator[Proposal]:
    """The rules in a file for paths that their entries no longer have. Each is proposed anew with more evidence."""
    for rule in (change.proposal for change in reflection.book.journal.in_force("rule")):
        known = reflection.subject_of(rule)
        if known and known.is_live and targets.has_other_paths_now(known, rule):
            for removal in propose.removals(reflection, known, [rule.edit.file], "Its Paths have changed"):
                yield replace(removal, risk="medium", held="") if removal.edit.old == rule.edit.new else removal


def published(reflection: Reflection) -> Iterator[Proposal]:
    """The user's own rules for lessons that the team's file now has too. The agent would get each twice."""
    for rule in (change.proposal for change in reflection.book.journal.in_force("rule")):
        known = reflection.subject_of(rule)
        if not (known and known.is_live and known.project_name) or rule.by_hand:
            continue
        host, root = targets.home_of(known, reflection.project.root)
        is_said = brief.Loaded("\n".join(reflection.loaded_beside(rule).values())).has_published(known)
        if (is_said or selection.comes_at_a_read(known, root, host)) and not targets.is_shared(
            rule.edit.file, root, host
        ):
            for removal in propose.removals(reflection, known, [rule.edit.file], "It is published"):
                yield replace(removal, risk="medium", held="") if removal.edit.old == rule.edit.new else removal


def _why_it_is_not_live(known: KnownEntry) -> str:
    if known.held_a_secret:
        return "It held a secret"
    if known.is_muted:
        return "It is muted"
    if known.is_active:
        return f"It no longer fits: {known.outdated}"
    return "It has expired" if known.entry.is_expired(known.today) else f"It is {known.entry.status}"


def _overruled_wherever_it_holds(reflection: Reflection) -> list[KnownEntry]:
    """A word for one project takes out no rule that all projects load."""
    overruled = selection.settled(catalog.servable(reflection.known, reflection.project)).overruled_by_the_user
    return [known for known, word in overruled.items() if known.project_name or not word.project_name]


def orphans(reflection: Reflection) -> Iterator[Proposal]:
    """The rule of an entry that was deleted. It may only be on another branch, so the user decides."""
    for proposal in (change.proposal for change in reflection.book.journal.in_force("rule", "skill")):
        is_gone = proposal.project in ("", reflection.project.root) and not reflection.subject_of(proposal)
        for line in lines.marked(files.read(Path(proposal.edit.file)), proposal.entry_id) if is_gone else ():
            title, edit = f"{proposal.entry_id} is gone: take out its rule", Edit(proposal.edit.file, old=line)
            found = reflection.proposal(
                "removal", title, [], f"gone.{proposal.id}", risk="high", edit=edit, held="it takes a rule out"
            )
            yield replace(found, entry_id=proposal.entry_id, evidence=[proposal.entry_file])
