"""One reflection on a project: retire, propose, evaluate, and apply or leave waiting. Hold the writer's lock."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from self_improve.audit import run as audit
from self_improve.audit.project_tree import ProjectTree
from self_improve.recall import absent_guards, lost
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import (
    changes,
    disk_checks,
    entry_moves,
    evaluator,
    generalise,
    guards,
    outstanding,
    propose,
    recurrence,
    retire,
    retractions,
    targets,
)
from self_improve.reflect.reflection import Reflection
from self_improve.reflect.scans import delegation, ideas, requests, skills, theses, wins
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.problem import Problem
from self_improve.store.state import index

_SOURCES = (
    *(
        retire.removals,
        retire.misplaced,
        retire.published,
        retire.orphans,
        propose.rules,
        propose.updates,
        propose.for_unhelpful_rules,
    ),
    *(guards.for_checks, generalise.proposals),
    *(skills.scan, theses.scan, wins.scan, ideas.scan, requests.scan, delegation.scan),
)


@dataclass
class Outcome:
    proposals: list[Proposal] = field(default_factory=list)
    """Those that were decided now, or still wait."""
    entries: list[tuple[str, str]] = field(default_factory=list)
    """Ids with their new status."""


def reflect(
    book: Ledger, project: Project, attended: bool = True, dry: bool = False, unfiled: Sequence[Lesson] = ()
) -> Outcome:
    """A dry run needs a scratch ledger, and writes no file. It treats `unfiled` lessons as if they had entries."""
    outcome, before = Outcome(), book.changes
    if not dry:
        changes.recover(book)
    reflection = Reflection(book, project, attended)
    if not dry and entry_moves.follow(book, [known.entry for known in reflection.known], attended):
        reflection.reload()
    _remember_whose(reflection)
    lost.keep_track(book, reflection.catalog)
    as_loaded = book.changes  # Those two only note what the reflection knows already.
    outcome.entries += [] if dry else [(entry_id, "revoked") for entry_id in retractions.settle(reflection)]
    for known, status in retire.due(reflection):
        outcome.entries.append((known.entry.id, status))
        if not dry:
            retire.settle(reflection, known, status)
    if not dry:
        recurrence.link(reflection)
        delegation.summarise(reflection)
    disk_checks.look(reflection)
    if book.changes != as_loaded:
        reflection.reload()
    absent_guards.keep_track(book, project, reflection.catalog.known)
    reflection.imagine(unfiled)
    tree = ProjectTree(Path(project.root))
    findings = audit.audit(book, project, tree, reflection.known, is_thorough=False).findings
    outcome.proposals += findings
    settled = {name for proposal in findings if proposal.finding for name in proposal.finding.entries}
    stored, drafted = book.journal.proposals(), set()
    for draft in (draft for source in _SOURCES for draft in list(source(reflection))):
        if _competes_with_a_line(reflection, draft, settled):
            continue
        drafted.add(draft.id)
        proposal = _renewed(replace(draft, judged_in=project.root), stored.get(draft.id))
        if proposal:
            outcome.proposals.append(_decided(reflection, proposal, dry))
            book.journal.save(outcome.proposals[-1])
    for old in stored.values():
        if (
            old.status == "waiting"
            and old.project in ("", project.root)
            and old.id not in drafted
            and not old.is_of_an_audit
        ):
            book.journal.drop(old)
    if not dry:
        outstanding.update(reflection)
        book.commit()
        if book.changes != before:
            index.invalidate_all()
    return outcome


def _competes_with_a_line(reflection: Reflection, draft: Proposal, settled: set[str]) -> bool:
    """A line that causes a mistake is mended, and one that is broken is enforced. Neither gets a second rule."""
    known = reflection.subject_of(draft) if settled and draft.kind in ("rule", "guard") and not draft.edit.old else None
    return known is not None and known.name in settled


def _remember_whose(reflection: Reflection) -> None:
    """Asking git takes time, and its reflog forgets."""
    for known in reflection.known:
        is_in_question = known.was_ours and not (known.workspace.is_global or known.is_as_written)
        if is_in_question and known.words_key not in known.flags:
            reflection.book.set_flag(known.words_key, known.is_ours)


def _renewed(draft: Proposal, old: Proposal | None) -> Proposal | None:
    """The proposal as it stands now, or None if what became of the old one still holds."""
    if not old:
        return draft
    if old.status == "waiting":
        draft = _held_as_turned_down(draft) if old.was_turned_down else draft
        if (draft.weight, draft.rule) == (old.weight, old.rule):
            draft = replace(draft, decision=old.decision, verdict=old.verdict)
        return replace(draft, time=old.time)
    if old.status == "declined" and not old.decision:
        return _checked_again(draft, old)
    enough = 2 * old.weight if old.was_turned_down else old.weight + 1  # Turned down twice, it takes much more.
    if (old.status == "applied" and draft.kind != "removal") or draft.weight < enough:
        return None
    return _held_as_turned_down(draft) if old.status in ("rejected", "rolled_back") else draft


def _checked_again(draft: Proposal, declined: Proposal) -> Proposal | None:
    """What the rules declined is checked again each time: the line that stood in its way may be gone."""
    if declined.is_contradicted and declined.judged_in != draft.judged_in:
        return None  # A rule for all projects would still be loaded in that one.
    if not draft.held:
        draft = replace(draft, held=declined.held, was_turned_down=declined.was_turned_down)
    return replace(draft, time=declined.time)


def _held_as_turned_down(draft: Proposal) -> Proposal:
    if draft.held:
        return draft
    return replace(draft, held="you turned it down before, but there is new evidence", was_turned_down=True)


def _declined(reflection: Reflection, proposal: Proposal, known: KnownEntry | None) -> Proposal | None:
    objection = ""
    if known and proposal.rule:
        if contradiction := evaluator.contradiction(reflection, proposal, known):
            return replace(proposal, status="declined", reason=contradiction, is_contradicted=True)
        objection = evaluator.objection(reflection, proposal, known)
    if objection or proposal.decision == "reject":
        return replace(proposal, status="declined", reason=objection or proposal.verdict)
    return None


def _decided(reflection: Reflection, proposal: Proposal, dry: bool) -> Proposal:
    known = reflection.subject_of(proposal)
    if declined := _declined(reflection, proposal, known):
        return declined
    reason = _why_it_waits(reflection, proposal, known)
    if not reason and _lacks_the_models_approval(reflection, proposal):
        reason = proposal.verdict or "the evaluator has not answered yet"
        proposal = replace(proposal, awaits_evaluator=not proposal.decision)
    try:
        if not reason and proposal.edit.file:
            targets.check(proposal, reflection.settings_of)
        if not reason and not dry:
            changes.apply(reflection.book, proposal, by=reflection.settings["evaluator"])
            reflection.loaded.clear()  # The next proposal must not repeat or contradict this one.
    except (Problem, OSError) as problem:
        reason = str(problem)
    return replace(
        proposal,
        status="waiting" if reason else "applied",
        reason=reason,
        risk="high" if proposal.held else proposal.risk,
    )


def _lacks_the_models_approval(reflection: Reflection, proposal: Proposal) -> bool:
    if not proposal.rule or reflection.settings["evaluator"] == "rules":
        return False
    return proposal.decision != "approve"


def _why_it_waits(reflection: Reflection, proposal: Proposal, known: KnownEntry | None) -> str:
    file, root = proposal.edit.file, reflection.project.root
    is_memory = Path(file).name == "MEMORY.md" and known is not None and targets.is_fact(known)
    needed = (targets.MEMORY_FROM if is_memory else targets.RULES_FROM) if proposal.rule else 0
    touched = (file, proposal.entry_file if proposal.kind in ("rule", "removal") else "")
    reasons = {
        proposal.held: proposal.held,
        "you approve every change (auto_apply is off)": not reflection.settings["auto_apply"],
        "it has come up in too few sessions to become a rule by itself": proposal.confidence < needed,
        "an unattended run writes nothing in the checkout": not reflection.attended
        and any(targets.is_in_checkout(touched_file, root) for touched_file in touched),
        "the project's directory is gone": proposal.project and not os.path.isdir(root),
    }
    return next((reason for reason, applies in reasons.items() if applies), "")
