"""All that there is to say about one entry: why it was kept, where it is served, and whether it helped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.hosts import usage
from self_improve.learn import reasons
from self_improve.recall import brief, catalog, guards, index_builder, selection, tiers
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import BRIEF_ABOVE, HINT_FROM
from self_improve.recall.effect import Effect, effect, times_shown
from self_improve.recall.repairs import Repairs
from self_improve.reflect import promotion
from self_improve.report import evidence
from self_improve.report.evidence import Sample
from self_improve.store.disk import config, places
from self_improve.store.entries.entry import REWORDED
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.language.plurals import count
from self_improve.text.repairs.kinds.table import APPROVED


@dataclass(frozen=True)
class Account:
    text: str
    why: str
    served: list[str]
    helped: str
    effect: Effect
    calls: list[Sample]


def account(book: Ledger, known: KnownEntry, project: Project, checkout: str, limit: int) -> Account:
    standing = [change for change in book.journal.in_force("rule", "guard") if change.proposal.is_about(known.entry)]
    counted = effect(known, times_shown(known, book.shown()), min((change.time for change in standing), default=None))
    served = [
        f"as a rule in {places.shown(str(path))}" for path, _ in promotion.holders(known.entry, checkout, book.journal)
    ]
    for guard in (change.proposal for change in standing if change.proposal.kind == "guard" and known.is_live):
        if stops := guards.described(known, guard):
            served.append(f"as a guard: {stops}")
    repairs = Repairs.here(book, project, checkout)
    own = [repair for repair in repairs.of_entry(known) if repair.repair.kind != APPROVED]
    served += [f"as the repair {one.repair.name}: {one.text} ({count(one.calls, 'call')} so far)" for one in own]
    if objection := _objection(known, project):
        served.append(f"nowhere{' else' if served else ''}: {objection}")
    else:
        served[:0] = _by_the_hooks(book, known, project, checkout, repairs)
    calls = evidence.latest(book, known.evidence, limit)
    return Account(brief.words(known), _why(known), served, _helped(known, counted), counted, calls)


def _why(known: KnownEntry) -> str:
    lesson = known.record if known.record and known.record.words.reason else next(iter(known.borrowed), None)
    if known.is_foreign and not lesson:
        why = "It came with this repository."
    elif known.is_foreign and known.was_ours:
        why = "It was learned here, but a commit from elsewhere has changed its words."
    elif origin := known.entry.get("imported-from"):
        why = f"It was imported from {origin}."
    elif not lesson:
        why = reasons.plain("it was logged") if known.is_ours else "It was written by hand, or on another machine."
    elif known.flags.get(About.CANDIDATE.of(lesson.key)):
        why = "You accepted it in `review`."
    else:
        why = reasons.plain(lesson.words.reason)
        why += f" But it came up in {lesson.sessions} sessions." if lesson.sessions_needed > 1 else ""
    return why + (f" It was reworded on {day}." if (day := known.entry.get(REWORDED)) else "")


def _objection(known: KnownEntry, project: Project) -> str:
    entry, note = known.entry, known.entry.get("status-note")
    objections = {
        f"it is muted. `self-improve-hook mute {entry.id} --undo` brings it back": known.is_muted,
        "it held a secret, and says nothing without it": known.held_a_secret,
        f"it expired on {entry.get('expires')}": entry.is_expired(known.today),
        f"it is {entry.status}" + (f" ({note})" if note else ""): not known.is_active,
        f"{known.outdated}. If it holds anyway, `self-improve-hook edit {entry.id}` brings it back": known.outdated,
        "it is a fact about another machine": not known.is_of_this_machine,
        f"it belongs to the project {known.project_name}": not known.applies_in(project),
        "it is a wish for a feature, and no advice": entry.kind == "feature",
        "its fix is unsafe, and waits for you in `self-improve-hook review`": known.is_withheld,
        "later calls contradicted it, or it has long had no evidence": known.confidence < HINT_FROM,
    }
    return next((objection for objection, holds in objections.items() if holds), "")


def _by_the_hooks(book: Ledger, asked: KnownEntry, project: Project, checkout: str, repairs: Repairs) -> Iterator[str]:
    lessons = catalog.for_project(project, book)
    known, settled = next((known for known in lessons if known.name == asked.name), None), selection.settled(lessons)
    if known not in settled.served:
        winner = settled.overruled.get(known) if known else None
        yield f"not by the hooks: {f'{winner.entry.id} overrules it' if winner else 'see `self-improve-hook review`'}"
        return
    fresh = selection.unsaid(settled.served, checkout, usage.in_project(checkout)[0])
    untold = repairs.leaves_untold(fresh)
    if known in fresh and known not in untold:
        yield "not in the brief, where its repair makes it needless"
    elif known in brief.compose(untold, settled.ties, config.values(project.root)["brief_bytes"])["full"].chosen:
        yield f"at the start of each session{' in this project' if asked.project_name else ', in all projects'}"
    elif known in fresh:
        is_weak = asked.confidence <= BRIEF_ABOVE or tiers.tier(asked) == "cold"
        why = "it has too little recent evidence" if is_weak else "better lessons fill it"
        yield f"when a prompt is about it, but not in the brief: {why}"
    elif not selection.teaches(asked):
        yield "not in the brief: it does not say what to do"
    elif asked.entry.status != "promoted":
        yield "not in the brief: the host's own instruction files say it already"
    if index_builder.hints([asked]):
        yield "as a hint, when the same call fails again"


def _helped(known: KnownEntry, counted: Effect) -> str:
    is_a_failure = known.entry.kind == "error"
    parts = [f"put before the agent {count(counted.shown, 'time')}"] if counted.shown else []
    if not counted.shown and known.entry.status != "promoted":
        return "too early to tell: no agent has been told it yet"
    if counted.fix_used:
        parts.append(f"its fix was used and worked {count(counted.fix_used, 'time')}")
    if counted.failures_after:
        parts.append(f"{'it failed' if is_a_failure else 'you said it'} again {count(counted.failures_after, 'time')}")
    elif counted.shown and known.evidence:
        parts.append("it has not failed since" if is_a_failure else "you have not had to say it again")
    if counted.contradicted:
        parts.append(f"{count(counted.contradicted, 'call')} contradicted it")
    return "; ".join(parts) or "too early to tell"
