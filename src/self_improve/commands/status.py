import math
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import click

from self_improve.commands import repair_views, status_views
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say, to_the_edge
from self_improve.hosts import table, usage
from self_improve.judge import backlog
from self_improve.recall import (
    absent_guards,
    brief,
    catalog,
    guards,
    line_guards,
    review_questions,
    selection,
    unplaced,
    views,
)
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.effect import Effect, effect, times_shown
from self_improve.recall.precedence import Settled
from self_improve.recall.repairs import KnownRepair, Repairs
from self_improve.report import chart, context, rates, repeats
from self_improve.store.disk import config, lines
from self_improve.store.entries import sync_copies, workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Change, Guard, LineGuard, Proposal
from self_improve.store.state import pending, switch
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count

_REPEATS = 3
_SCREEN = 23
"""Lines, with one left for the prompt."""


@click.command()
@click.option("--host", type=click.Choice(table.NAMES), help="Whose session; each host loads other rules files.")
@click.option("--all", "everything", is_flag=True, help="Every lesson that is served, with its effect.")
@click.option(
    "--session",
    is_flag=False,
    flag_value="",
    metavar="[ID]",
    help="Only what one session, or the latest, was told and taught.",
)
@click.option("--tiers", "by_tier", is_flag=True, help="Only count the hot, warm and cold entries.")
@click.option("--digest", is_flag=True, help="Only tell what the last seven days brought.")
@click.option(
    "--brief", "size", type=click.Choice(list(brief.SIZES)), help="Only print this brief, as the agent gets it."
)
@json_option
@click.pass_obj
def status(
    here: Here,
    host: str | None,
    everything: bool,
    session: str | None,
    by_tier: bool,
    digest: bool,
    size: str | None,
    as_json: bool,
) -> None:
    """Show on one screen what the next session in this project starts with, and what waits for you.

    A reduced brief has half the bytes, for hot lessons and warm corrections. A minimal one has a quarter, for hot ones.
    """
    if by_tier + digest + bool(size) + (session is not None) > 1:
        raise click.UsageError("Give only one of --session, --tiers, --digest and --brief.")
    if by_tier or digest:
        (status_views.of_the_tiers if by_tier else status_views.of_the_week)(here, as_json)
        return
    host = host or usage.in_project(here.checkout)[0].name
    if session is not None:
        status_views.of_a_session(here, session, host, as_json)
        return
    lessons = catalog.for_project(here.project)
    loaded = selection.loaded_text(here.checkout, table.named(host))
    settled, budget = selection.settled(lessons), config.values(here.project.root)["brief_bytes"]
    with ledger.reading() as book:
        repairs = Repairs.here(book, here.project, here.checkout, table.named(host))
        unsaid = selection.unsaid(settled.served, here.checkout, table.named(host))
        untold, in_force = repairs.leaves_untold(unsaid), repairs.in_force
    composed = brief.compose(untold, settled.ties, budget)[size or "full"]
    if size:
        status_views.of_the_brief(here, composed, size, as_json)
        return
    overview = _overview(here, lessons, loaded, settled, composed)
    overview.repairs, overview.repaired = in_force if repairs.is_on else None, repairs.log.calls()
    if as_json:
        print_json(_record(here, overview))
    else:
        _print(here, overview, everything)


@dataclass
class _Overview:
    lessons: list[KnownEntry]
    brief: brief.Brief
    overruled: dict[KnownEntry, KnownEntry]
    rules: list[KnownEntry]
    guards: list[tuple[KnownEntry, Change]]
    absent_guards: list[Proposal]
    line_guards: list[tuple[LineGuard, Guard | None]]
    """Each with what it holds to now, if its line is still there."""
    effects: dict[KnownEntry, Effect]
    questions: int
    is_on: bool
    totals: dict[str, int]
    reasons: dict[str, int]
    has_sessions: bool
    change: rates.Change
    cost: context.Context
    costliest: list[repeats.Repeat]
    judge: backlog.Summary
    unplaced: dict[str, int]
    repairs: list[KnownRepair] | None = None
    """None while they are off."""
    repaired: int = 0


def _overview(here: Here, lessons: list[KnownEntry], loaded: str, settled: Settled, composed: brief.Brief) -> _Overview:
    root = here.project.root
    with ledger.reading() as book:
        totals, shown, in_force = book.totals(), book.shown(), book.journal.in_force("rule", "guard")
        reasons, judge = book.reasons(), backlog.summary(book, config.values(root))
        questions = len(review_questions.questions(book, here.project, lessons)) + len(book.journal.waiting(root))
        absent = absent_guards.in_project(book, here.project)
        left_behind = unplaced.by_folder(book, here.project)
        sessions = [session for session in book.tally.sessions() if session.project == root]
        change, cost = rates.change(rates.latest(book.tally, sessions)), context.context(book, sessions, root)
    standing = {known: [change for change in in_force if change.proposal.is_about(known.entry)] for known in lessons}
    approved = [change.proposal for change in in_force]
    held = {one.approved.id: one.guard for one in line_guards.in_force(approved, root, here.checkout)}
    promoted = [known for known in lessons if known.entry.status == "promoted" or standing[known]]
    return _Overview(
        lessons=lessons,
        brief=composed,
        overruled=settled.overruled,
        rules=[known for known in promoted if lines.marker(known.entry.id) in loaded or known.entry.get("paths")],
        guards=[(known, change) for known in lessons for change in standing[known] if change.proposal.kind == "guard"],
        absent_guards=absent,
        line_guards=[(line, held.get(line.id)) for line in line_guards.approved_in(approved, root)],
        effects={
            known: effect(
                known, times_shown(known, shown), min((change.time for change in standing[known]), default=None)
            )
            for known in lessons
        },
        questions=questions,
        is_on=not switch.is_off(root),
        totals=totals,
        reasons=reasons,
        has_sessions=bool(sessions),
        change=change,
        cost=cost,
        costliest=repeats.costliest(lessons, root, _REPEATS),
        judge=judge,
        unplaced=left_behind,
    )


def _record(here: Here, overview: _Overview) -> dict[str, object]:
    return {
        "project": here.project.root,
        "workspace": here.for_writing.directory,
        "on": overview.is_on,
        **overview.totals,
        "reasons": overview.reasons,
        "effects": [{"id": known.entry.id, **vars(counted)} for known, counted in overview.effects.items()],
        "rules": [known.entry.id for known in overview.rules],
        "guards": [known.entry.id for known, _ in overview.guards]
        + [proposal.entry_id for proposal in overview.absent_guards]
        + [line.id for line, guard in overview.line_guards if guard],
        "overruled": [{"id": known.entry.id, "by": by.entry.id} for known, by in overview.overruled.items()],
        "failure_rate": asdict(overview.change),
        "repeats": list(map(asdict, overview.costliest)),
        "context": asdict(overview.cost),
        "judge": asdict(overview.judge),
        "repairs": list(map(repair_views.record, overview.repairs or ())),
        "repaired": overview.repaired,
        "lessons": len(overview.lessons),
        "unplaced": overview.unplaced,
        "waiting": overview.questions,
        "brief": list(map(views.record, overview.brief.chosen)),
    }


def _print(here: Here, overview: _Overview, everything: bool) -> None:
    head, groups, notes = list(_head(here, overview)), _groups(overview, everything), list(_notes(here, overview))
    columns = shutil.get_terminal_size().columns
    height = sum(math.ceil(len(line) / columns) for line in (*head, *notes))
    room, total = _SCREEN - height - len(groups), sum(map(len, groups.values()))
    if total > room and not everything:
        groups = _shortened(groups, room - 1)
        notes.insert(0, f"{total - sum(map(len, groups.values()))} more lines are in `self-improve-hook status --all`.")
    body = [line for title, listed in groups.items() for line in (title, *listed)]
    say("\n".join([*head, *(body if everything else map(to_the_edge, body)), *notes]))


def _head(here: Here, overview: _Overview) -> Iterator[str]:
    totals = overview.totals
    yield f"Project:   {path(here.project.root)}{'' if overview.is_on else ' (off; `self-improve-hook on` starts it)'}"
    yield f"Workspace: {path(here.for_writing.directory)}"
    yield f"Seen:      {count(totals['calls'], 'call')} in {count(totals['sessions'], 'session')}, over all projects"
    yield f"Lessons:   {len(overview.lessons)} for this project, {len(overview.brief.chosen)} of them in the brief"
    yield f"Judge:     {_of_the_judge(overview.judge)}"
    yield from (f"           {fault}" for fault in overview.judge.faults)
    if overview.repairs is not None:
        yield f"Repairs:   {len(overview.repairs)} in force, {count(overview.repaired, 'call')} repaired here"
    if overview.has_sessions:
        yield from _headlines(overview.change, overview.cost)


def _groups(overview: _Overview, everything: bool) -> dict[str, list[str]]:
    def lesson(known: KnownEntry) -> str:
        whole = f"  - {brief.line(known)}\n    {known.entry.id}: {overview.effects[known]}"
        return whole if everything else f"  {known.entry.id}  {brief.words(known)}"

    def guard(known: KnownEntry, proposal: Proposal) -> str:
        effect = f" ({overview.effects[known]})" if everything else ""
        return f"  {known.entry.id}  {guards.described(known, proposal) or 'off'}{effect}"

    absent = [
        f"  {proposal.entry_id}  {proposal.title.removeprefix('Guard: ')} (its entry is not on this branch)"
        for proposal in overview.absent_guards
    ]
    written = [
        f"  {line.id}  {guard.check if guard else 'off, since its line is gone or says no Check'} ({line.file})"
        for line, guard in overview.line_guards
    ]
    groups = {
        "In the brief:": list(map(lesson, overview.brief.chosen)),
        "Rules:": list(map(lesson, overview.rules)),
        "Guards:": [guard(known, change.proposal) for known, change in overview.guards] + absent + written,
        "Repairs (`self-improve-hook repairs` shows all):": [
            repair_views.line(known) for known in overview.repairs or () if known.calls or known.entries
        ],
        "Overruled here:": [
            f"  by {by.entry.id}: {status_views.named(known)}" for known, by in overview.overruled.items()
        ],
        "Costliest repeats (`self-improve-hook report` shows more):": [
            f"  {count(repeat.calls, 'call')}, {repeat.times} times: {repeat.id} {one_line(repeat.summary, 80)}"
            for repeat in overview.costliest
        ],
    }
    return {title: listed for title, listed in groups.items() if listed}


def _shortened(groups: dict[str, list[str]], room: int) -> dict[str, list[str]]:
    """The groups take turns."""
    turns = [title for at in range(room) for title, listed in groups.items() if at < len(listed)][:room]
    return {title: listed[: turns.count(title)] for title, listed in groups.items() if title in turns}


def _of_the_judge(judge: backlog.Summary) -> str:
    if judge.backend == "off":
        return "off; `self-improve-hook install --judge` finds far more"
    held = {"with your yes": judge.history, "that it gave no usable answer about": judge.given_up}
    parts = [f"{judge.backend}, {judge.tokens_today:,} of today's {judge.tokens_a_day:,} tokens used"]
    parts += [f"{judge.tokens_a_lesson:,} tokens for each lesson kept"] if judge.tokens_a_lesson else []
    parts += [f"{count(judge.waiting, 'session')} to read"] if judge.waiting else []
    parts += [
        f"`self-improve-hook judge` reads {count(number, 'session')} {why}" for why, number in held.items() if number
    ]
    parts += [f"{count(judge.other_login, 'session')} left for another login"] if judge.other_login else []
    return "; ".join(parts)


def _notes(here: Here, overview: _Overview) -> Iterator[str]:
    if any(sync_copies.beside(place.file(kind)) for place in here.for_reading for kind in workspace.FILES):
        yield "A sync tool has left a copy that is not read. `self-improve-hook lint --fix` takes it in."
    if overview.unplaced:
        yield status_views.of_gone_folders(overview.unplaced)
    cold = overview.brief.left_out.get("cold", 0)
    if cold:
        yield f"{cold} left the brief unused; `self-improve-hook entries --tier cold` lists them."
    if left_out := sum(overview.brief.left_out.values()) - cold:
        yield f"{left_out} more did not fit; `self-improve-hook config brief_bytes N` sets the budget."
    if overview.questions:
        yield f"{overview.questions} waiting for `self-improve-hook review`."
    if not pending.is_drained():
        yield "Some events are not learned from yet; `self-improve-hook drain` does it now."
    if not usage.latest_first():
        yield "No hook has run yet. `self-improve-hook doctor` checks the wiring."


def _headlines(change: rates.Change, cost: context.Context) -> Iterator[str]:
    now, before, verdict = change.now, change.before, rates.VERDICTS[change.verdict].lower()
    if now and before:
        compared = f"{now.per_hundred} in 100 over the latest {now.calls:,} calls, {before.per_hundred} before"
        yield f"Failures:  {compared}: {verdict} {chart.sparkline(change.steps)}".rstrip()
    elif now:
        yield f"Failures:  {now.failures} of {count(now.calls, 'call')} here: {verdict}"
    fixed = f"rules {cost.rule_bytes:,}, the skill's description {cost.skill_bytes:,}"
    if cost.bytes is None:
        yield f"Context:   not recorded yet for the hooks (bytes a session: {fixed})"
    else:
        yield f"Context:   {cost.bytes:,} bytes a session (hooks {cost.hook_bytes:,}, {fixed})"
