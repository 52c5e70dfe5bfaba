from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.hosts import table, usage
from self_improve.judge import backlog
from self_improve.recall import brief, catalog, guards, indexing, serving, tiers, views, waiting, week
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.effect import Effect, effect
from self_improve.recall.precedence import Settled
from self_improve.report import chart, context, rates, repeats
from self_improve.store.disk import config, lines
from self_improve.store.entries import workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Change
from self_improve.store.state import pending, switch
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language.plurals import count

_SHOWN, _REPEATS = 10, 3


@click.command()
@click.option("--host", type=click.Choice(table.NAMES), help="Whose session; each host loads other rules files.")
@click.option("--tiers", "by_tier", is_flag=True, help="Only count the hot, warm and cold entries.")
@click.option("--digest", is_flag=True, help="Only tell what the last seven days brought.")
@click.option(
    "--brief", "size", type=click.Choice(list(brief.SIZES)), help="Only print this brief, as the agent gets it."
)
@json_option
@click.pass_obj
def status(here: Here, host: str | None, by_tier: bool, digest: bool, size: str | None, as_json: bool) -> None:
    """Show what the next session in this project starts with, whether it helps, and what waits for you."""
    if by_tier + digest + bool(size) > 1:
        raise click.UsageError("Give only one of --tiers, --digest and --brief.")
    if by_tier or digest:
        (_tiers if by_tier else _digest)(here, as_json)
        return
    lessons = catalog.for_project(here.project)
    loaded = indexing.loaded_text(here.checkout, host or usage.in_project(here.checkout)[0].name)
    settled, budget = serving.settled(lessons), config.values(here.project.root)["brief_bytes"]
    composed = brief.compose(serving.unsaid(settled.served, loaded), settled.ties, budget)[size or "full"]
    if size:
        _brief(here, composed, size, as_json)
        return
    overview = _overview(here, lessons, loaded, settled, composed)
    if as_json:
        print_json(_record(here, overview))
    else:
        _print(here, overview)


@dataclass
class _Overview:
    lessons: list[KnownEntry]
    brief: brief.Brief
    overruled: dict[KnownEntry, KnownEntry]
    rules: list[KnownEntry]
    guards: list[tuple[KnownEntry, Change]]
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


def _overview(here: Here, lessons: list[KnownEntry], loaded: str, settled: Settled, composed: brief.Brief) -> _Overview:
    root = here.project.root
    questions = len(waiting.questions(here.project, lessons))
    with ledger.reading() as book:
        totals, shown, in_force = book.totals(), book.shown(), book.journal.in_force("rule", "guard")
        reasons, judge = book.reasons(), backlog.summary(book, config.values(root))
        questions += len(book.journal.waiting(root))
        sessions = [it for it in book.tally.sessions() if it.project == root]
        change, cost = rates.change(rates.latest(book.tally, sessions)), context.context(book, sessions, root)
    standing = {known: [it for it in in_force if it.proposal.is_about(known.entry)] for known in lessons}
    promoted = [known for known in lessons if known.entry.status == "promoted" or standing[known]]
    return _Overview(
        lessons=lessons,
        brief=composed,
        overruled=settled.overruled,
        rules=[known for known in promoted if lines.marker(known.entry.id) in loaded or known.entry.get("paths")],
        guards=[(known, it) for known in lessons for it in standing[known] if it.proposal.kind == "guard"],
        effects={
            known: effect(known, shown.get(known.name, []), min((it.time for it in standing[known]), default=None))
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
        "guards": [known.entry.id for known, _ in overview.guards],
        "overruled": [{"id": it.entry.id, "by": by.entry.id} for it, by in overview.overruled.items()],
        "failure_rate": asdict(overview.change),
        "repeats": list(map(asdict, overview.costliest)),
        "context": asdict(overview.cost),
        "judge": asdict(overview.judge),
        "lessons": len(overview.lessons),
        "waiting": overview.questions,
        "brief": list(map(views.record, overview.brief.chosen)),
    }


def _print(here: Here, overview: _Overview) -> None:
    totals, chosen, effects = overview.totals, overview.brief.chosen, overview.effects
    say(f"Project:   {path(here.project.root)}{'' if overview.is_on else ' (off; `self-improve-hook on` starts it)'}")
    say(f"Workspace: {path(here.for_writing.directory)}")
    say(f"Seen:      {count(totals['calls'], 'call')} in {count(totals['sessions'], 'session')}, over all projects")
    say(f"Lessons:   {len(overview.lessons)} for this project, {len(chosen)} of them in the brief")
    say(f"Judge:     {_of_the_judge(overview.judge)}")
    if overview.has_sessions:
        for line in _headlines(overview.change, overview.cost, overview.costliest):
            say(line)
    for title, group in {"In the brief:": chosen, "Rules:": overview.rules}.items():
        if group:
            say("\n".join([title, *(f"  - {brief.line(it)}\n    {it.entry.id}: {effects[it]}" for it in group)]))
    for known, guard in overview.guards:
        check = "check" in guard.proposal.trigger and guards.in_force(known, guard.proposal.trigger).get("check", "off")
        say(f"{f'Guard: {check}' if check else guard.proposal.title} ({known.entry.id}: {effects[known]})")
    for known, winner in list(overview.overruled.items())[:_SHOWN]:
        say(f"Overruled here by {winner.entry.id}: {_named(known)}")
    for note in _notes(overview):
        say(note)


def _of_the_judge(judge: backlog.Summary) -> str:
    if judge.backend == "off":
        return "off; with `self-improve-hook install --judge`, your own model words the lessons"
    held = {"from before the hooks": judge.history, "that it gave no usable answer about": judge.given_up}
    parts = [f"{judge.backend}, {judge.tokens_today:,} of today's {judge.tokens_a_day:,} tokens used"]
    parts += [f"{count(judge.waiting, 'session')} to read"] if judge.waiting else []
    parts += [f"`self-improve-hook judge` has it read {number} {why}" for why, number in held.items() if number]
    return "; ".join(parts)


def _notes(overview: _Overview) -> Iterator[str]:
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


def _headlines(change: rates.Change, cost: context.Context, costliest: list[repeats.Repeat]) -> Iterator[str]:
    now, before, verdict = change.now, change.before, rates.VERDICTS[change.verdict].lower()
    if now and before:
        compared = f"{now.per_hundred} in 100 over the latest {now.calls:,} calls, {before.per_hundred} before"
        yield f"Failures:  {compared}: {verdict} {chart.sparkline(change.steps)}".rstrip()
    elif now:
        yield f"Failures:  {now.failures} of {count(now.calls, 'call')} here: {verdict}"
    fixed = f"rules {cost.rule_bytes:,}, the skill's description {cost.skill_bytes:,}"
    if cost.bytes is None:
        yield f"Context:   not recorded for the hooks; in bytes a session, {fixed}"
    else:
        yield f"Context:   {cost.bytes:,} bytes a session (hooks {cost.hook_bytes:,}, {fixed})"
    if costliest:
        yield "Costliest repeats (`self-improve-hook report` shows more):"
    for it in costliest:
        yield f"  {count(it.calls, 'call')}, {it.times} times: {it.id} {one_line(it.summary, 80)}"


def _named(known: KnownEntry) -> str:
    return f"{known.entry.id} {one_line(redacted(known.entry.summary), 100)}"


def _brief(here: Here, composed: brief.Brief, size: str, as_json: bool) -> None:
    text = composed.text(workspace.for_writing(here.project))
    if as_json:
        lessons = list(map(views.record, composed.chosen))
        print_json({"size": size, "text": text, "brief": lessons, "left_out": composed.left_out})
    else:
        say(text or "The brief is empty here.")


def _week(here: Here) -> tuple[list[KnownEntry], dict[str, list[KnownEntry]]]:
    with ledger.reading() as book:
        found, rules = catalog.load(here.for_reading, here.today, book).known, book.journal.in_force("rule")
    own = [it for it in found if it.entry.status != "example" and (here.base or it.applies_in(here.project))]
    return own, week.digest(own, rules, here.today)


def _tiers(here: Here, as_json: bool) -> None:
    everything, digest = _week(here)
    counted, reasons = Counter(map(tiers.tier, everything)), Counter(filter(None, map(tiers.why_cold, everything)))
    recent = {name: len(group) for name, group in digest.items()}
    if as_json:
        print_json({name: counted[name] for name in tiers.TIERS} | {"cold_because": reasons, "week": recent})
        return
    say(f"Hot:  {counted['hot']} (your standing word, or seen or used in the last {tiers.WARM_FROM - 1} days)")
    say(f"Warm: {counted['warm']} (seen or used in the last {tiers.COLD_FROM} days)")
    why = ", ".join(f"{number} {reason}" for reason, number in sorted(reasons.items()))
    say(f"Cold: {counted['cold']}" + (f" ({why})" if why else ""))
    told = (f"{week.TITLES[name].lower()} {recent[name]}" for name in ("corrections", "to_hot", "to_warm", "to_cold"))
    say(f"Last {week.DAYS} days: learned {recent['learned']}, {', '.join(told)}")


def _digest(here: Here, as_json: bool) -> None:
    digest, start = _week(here)[1], week.start(here.today)
    if as_json:
        groups = {name: list(map(views.record, group)) for name, group in digest.items()}
        print_json({"from": start, "to": here.today, **groups})
        return
    say(f"{here.project.name}, {start} to {here.today}" + ("" if any(digest.values()) else ": nothing changed."))
    for name, group in digest.items():
        if group:
            say("\n".join([f"{week.TITLES[name]}: {len(group)}", *(f"  {_named(it)}" for it in group[-_SHOWN:])]))
        if len(group) > _SHOWN:
            say(f"  and {len(group) - _SHOWN} more; --json lists all")
