"""Proposes guards: from the command that a lesson knows to fail, and from an entry's Check."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.guards import Trigger, as_written, in_force
from self_improve.reflect import dry_run
from self_improve.reflect.dry_run import DryRun
from self_improve.reflect.reflection import Reflection
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.verdicts import About
from self_improve.text.checks import vocabulary

_HELD = "a guard changes what can run"
_TRIED, _WATCHED = 200, 5
"""The latest sessions of a project: in a dry run, and in each later look for advice that is broken again."""
_TRAP_RECURS = 3


def of_a_failure(reflection: Reflection, known: KnownEntry, rewrite: bool) -> Proposal:
    assert known.lesson
    bad = known.lesson.best.bad
    what = " ".join([*bad["start"], *(bad[part] for part in ("verb", "word") if bad.get(part))])
    what = f"`{what}`" + (f" from `{bad['folder']}/`" if "folder" in bad else "")
    title = f"Guard: rewrite `{bad['swap'][0]}` to `{bad['swap'][1]}` in {what}" if rewrite else f"Guard: refuse {what}"
    title = title.replace("to `` in", "out of").removesuffix(f" in `{bad['swap'][0]}`" if rewrite else "")
    trigger = {part: value for part, value in bad.items() if rewrite or part != "swap"}
    return reflection.proposal("guard", title, [known], risk="high", trigger=trigger, held=_HELD)


def of_a_check(reflection: Reflection, known: KnownEntry, trigger: Trigger) -> Proposal:
    """Another Check is another proposal."""
    title = f"Guard: {trigger['check']}" + (f" (in {trigger['paths']})" if trigger["paths"] else "")
    found = reflection.proposal("guard", title, [known], risk="high", trigger=trigger, held=_HELD)
    return replace(found, id=digest(f"{found.id} {title}")[:12])


def tried(reflection: Reflection, proposals: list[Proposal], latest: int = _TRIED) -> list[DryRun]:
    """One for all projects is tried on all."""
    runs: dict[str, DryRun] = {}
    for project in {it.project for it in proposals}:
        own = [it for it in proposals if it.project == project]
        found = dry_run.of(
            reflection.book, [it.trigger for it in own], reflection.book.latest_sessions(project, latest)
        )
        runs |= {it.id: run for it, run in zip(own, found, strict=True)}
    return [runs[it.id] for it in proposals]


def with_a_dry_run(reflection: Reflection, draft: Proposal) -> Proposal:
    """It is made again only with new evidence."""
    old = reflection.book.journal.proposal(draft.id)
    if old and old.weight == draft.weight:
        return replace(draft, evidence=old.evidence)
    return replace(draft, evidence=[*draft.evidence, *tried(reflection, [draft])[0].lines()])


def for_checks(reflection: Reflection) -> Iterator[Proposal]:
    """For advice that was broken or given again, a trap that keeps catching, and a Check that somebody has changed.

    A whole dry run takes seconds. It is made when a Check is new, and again once the latest sessions have broken it.
    """
    book, drafts = reflection.book, list(_unguarded(reflection))
    if not drafts:
        return
    stored, verdicts = book.journal.proposals(), book.verdicts()
    for _, draft, _ in drafts:
        if draft.id in stored and stored[draft.id].status == "waiting":
            yield replace(draft, evidence=stored[draft.id].evidence, weight=stored[draft.id].weight)
    drafts = [it for it in drafts if it[1].id not in stored]
    lately = tried(reflection, [draft for _, draft, _ in drafts], _WATCHED)
    due = [
        (known, draft, is_due)
        for (known, draft, is_due), run in zip(drafts, lately, strict=True)
        if is_due or About.DRY_RUN.of(draft.id) not in verdicts or _is_broken_again(known, run)
    ]
    for (known, draft, is_due), run in zip(due, tried(reflection, [it[1] for it in due]), strict=True):
        book.set_verdict(About.DRY_RUN.of(draft.id), True)
        if is_due or _is_broken_again(known, run):
            yield replace(draft, evidence=[*draft.evidence, *run.lines()])


def _unguarded(reflection: Reflection) -> Iterator[tuple[KnownEntry, Proposal, bool]]:
    """Each with whether it is due, whatever a dry run says."""
    guards = [it.proposal for it in reflection.book.journal.in_force("guard")]
    for known in (it for it in reflection.known if it.is_live and it.entry.get("check")):
        written, old = as_written(known), next((it for it in guards if it.is_about(known.entry)), None)
        if vocabulary.fault_in(written["check"]):
            continue
        if old and ("check" not in old.trigger or in_force(known, old.trigger) == written):
            continue
        is_trap = known.entry.kind == "error"
        recurs = known.sessions > 1 and (not is_trap or len(known.sightings) >= _TRAP_RECURS)
        if old or recurs or not is_trap:
            yield known, of_a_check(reflection, known, written), bool(old) or recurs


def _is_broken_again(known: KnownEntry, run: DryRun) -> bool:
    if known.sightings:
        return any(it.time > known.sightings[0].time for it in run.stops)
    return any(clock.day(it.time) >= str(known.first_day) for it in run.stops)
