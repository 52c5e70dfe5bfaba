"""Proposes guards: from the command that a lesson knows to fail, and from an entry's Check."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.judge import check_reviews
from self_improve.learn import dry_run
from self_improve.learn.dry_run import DryRun
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.guards import as_learned, as_written, in_force
from self_improve.reflect.reflection import Reflection
from self_improve.store.ledger.change import Guard, Proposal
from self_improve.store.ledger.flags import About, Subject
from self_improve.text.checks import vocabulary

_HELD = "a guard changes what can run"
_SHORT_RUN = 5
"""How many of a project's latest sessions go into each later look for advice that is broken."""
_TRAP_RECURS = 3


@dataclass(frozen=True)
class _Draft:
    known: KnownEntry
    proposal: Proposal
    is_due: bool
    """It is proposed whatever a dry run says."""
    review: Subject | None
    """The flag of its Check's review, if the judge wrote that Check."""


def proposed(reflection: Reflection, known: KnownEntry, guard: Guard) -> Proposal:
    """The proposal of a guard. An entry has one for its failing command, and one for each Check that it is given."""
    proposal = reflection.proposal("guard", f"Guard: {_title(guard)}", [known], risk="high", guard=guard, held=_HELD)
    if guard.is_learned:
        return proposal
    return replace(proposal, id=digest(f"{proposal.id} {proposal.title}")[:12])


def _title(guard: Guard) -> str:
    if not guard.is_learned:
        return f"{guard.check} (in {guard.paths})" if guard.paths else guard.check
    clause = vocabulary.parse(guard.check)[0]
    words = " ".join([*clause.start, *filter(None, (clause.subcommand, clause.word))])
    command = f"`{words}`" if clause.folder is None else f"`{words}` from `{clause.folder}/`"
    wrong = f"`{clause.start[0]}`"
    if guard.replacement is None:
        return f"refuse {command}"
    if not guard.replacement:
        return f"rewrite {wrong} out of {command}"
    rewrite = f"rewrite {wrong} to `{guard.replacement}`"
    return rewrite if command == wrong else f"{rewrite} in {command}"


def for_a_failure(reflection: Reflection, known: KnownEntry, evidence: list[str]) -> Proposal | None:
    """The guard for the command that a lesson knows to fail, with a dry run. None if that command has also worked."""
    guard = as_learned(known)
    if not guard or known.times("contradicted"):
        return None
    if known.times("fix failed"):
        guard = replace(guard, replacement=None)
    draft = proposed(reflection, known, guard)
    old = reflection.book.journal.proposal(draft.id)
    if old and old.weight == draft.weight:  # The dry run is made again only with new evidence.
        return replace(draft, evidence=old.evidence)
    (run,) = tried(reflection, [draft])
    return replace(draft, evidence=[*evidence, *run.lines()])


def tried(reflection: Reflection, proposals: list[Proposal], latest: int = dry_run.SESSIONS) -> list[DryRun]:
    """A dry run for each proposal. A guard for all projects is tried on all."""
    by_project: dict[str, dict[str, Guard]] = {}
    for proposal in proposals:
        assert proposal.guard
        by_project.setdefault(proposal.project, {})[proposal.id] = proposal.guard
    runs: dict[str, DryRun] = {}
    for project, guards in by_project.items():
        runs.update(zip(guards, dry_run.of(reflection.book, list(guards.values()), project, latest), strict=True))
    return [runs[proposal.id] for proposal in proposals]


def for_checks(reflection: Reflection) -> Iterator[Proposal]:
    """Guards for advice that was broken, given again or taken from feedback, a recurring trap, and a changed Check.

    A Check of the judge's that would have stopped something waits until the judge has reviewed those stops.
    """
    flags = reflection.book.flags()
    drafts = [draft for draft in _unguarded(reflection) if not draft.review or flags.get(draft.review) is not False]
    if not drafts:
        return
    stored, new = reflection.book.journal.proposals(), []
    for draft in drafts:
        old = stored.get(draft.proposal.id)
        if not old:
            new.append(draft)
        elif old.status == "waiting":
            yield replace(draft.proposal, evidence=old.evidence, weight=old.weight)
    for draft, run in _with_runs(reflection, _worth_a_whole_run(reflection, new), dry_run.SESSIONS):
        needs_a_review = bool(draft.review and run.stops and draft.review not in flags)
        reflection.book.set_flag(About.DRY_RUN.of(draft.proposal.id), not needs_a_review)
        if draft.review and needs_a_review:
            reflection.book.set_flag(draft.review, False)
        elif draft.is_due or _is_broken_again(draft.known, run):
            yield replace(draft.proposal, evidence=[*draft.proposal.evidence, *run.lines()])


def _worth_a_whole_run(reflection: Reflection, drafts: list[_Draft]) -> list[_Draft]:
    """A whole dry run takes seconds. It is made when a Check is new, and again once the latest sessions break it."""
    flags, found = reflection.book.flags(), []
    for draft, run in _with_runs(reflection, drafts, _SHORT_RUN):
        is_new = not flags.get(About.DRY_RUN.of(draft.proposal.id))
        if draft.is_due or is_new or _is_broken_again(draft.known, run):
            found.append(draft)
    return found


def _with_runs(reflection: Reflection, drafts: list[_Draft], latest: int) -> list[tuple[_Draft, DryRun]]:
    runs = tried(reflection, [draft.proposal for draft in drafts], latest)
    return list(zip(drafts, runs, strict=True))


def _unguarded(reflection: Reflection) -> Iterator[_Draft]:
    """A draft for each entry whose Check no guard holds to."""
    approved = [change.proposal for change in reflection.book.journal.in_force("guard")]
    for known in reflection.known:
        if known.is_live and known.entry.get("check"):
            old = next((proposal.guard for proposal in approved if proposal.is_about(known.entry)), None)
            if draft := _draft(reflection, known, old):
                yield draft


def _draft(reflection: Reflection, known: KnownEntry, old: Guard | None) -> _Draft | None:
    written = as_written(known)
    if vocabulary.fault_in(written.check):
        return None
    if old:
        is_due = True
        if old.is_learned or in_force(known, old) == written:
            return None
    elif known.entry.kind == "error":
        is_due = known.sessions > 1 and len(known.evidence) >= _TRAP_RECURS
        if not is_due:
            return None
    else:
        is_due = known.sessions > 1 or bool(known.lesson and known.lesson.is_from_feedback)
    return _Draft(known, proposed(reflection, known, written), is_due, None if old else check_reviews.subject_of(known))


def _is_broken_again(known: KnownEntry, run: DryRun) -> bool:
    if known.evidence:
        return any(stop.time > known.evidence[0].time for stop in run.stops)
    return any(clock.day(stop.time) >= str(known.first_day) for stop in run.stops)
