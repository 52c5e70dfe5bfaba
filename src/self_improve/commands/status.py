import click

from self_improve.commands.here import Here
from self_improve.commands.output import count, json_option, path, print_json, say
from self_improve.hosts import usage
from self_improve.hosts.host import HOSTS
from self_improve.recall import brief, catalog, indexing, views, waiting
from self_improve.recall.effect import effect
from self_improve.reflect import lines
from self_improve.store import config, ledger, pending, switch


@click.command()
@click.option("--host", type=click.Choice(list(HOSTS)), help="Whose session; each host loads other rules files.")
@json_option
@click.pass_obj
def status(here: Here, host: str | None, as_json: bool) -> None:
    """Show what the next session in this project starts with, whether it helps, and what waits for you."""
    lessons = catalog.for_project(here.project)
    loaded = indexing.loaded_text(here.checkout, host or usage.in_project(here.checkout)[0])
    unsaid = indexing.unsaid(indexing.usable(lessons), loaded)
    chosen, left_out = brief.choose(unsaid, config.values(here.project.root)["brief_bytes"])
    questions, is_on = len(waiting.questions(here.project, lessons)), not switch.is_off(here.project.root)
    with ledger.reading() as book:
        totals, shown, in_force = book.totals(), book.shown(), book.journal.in_force("rule", "guard")
        questions += len(book.journal.waiting(here.project.root))
    standing = {known: [it for it in in_force if it.proposal.is_about(known.entry)] for known in lessons}
    effects = {
        known: effect(known, shown.get(known.name, []), min((it.time for it in standing[known]), default=None))
        for known in lessons
    }
    promoted = [known for known in lessons if known.entry.status == "promoted" or standing[known]]
    rules = [known for known in promoted if lines.marker(known.entry.id) in loaded or known.entry.get("paths")]
    guards = [(known, it) for known in lessons for it in standing[known] if it.proposal.kind == "guard"]
    if as_json:
        facts: dict[str, object] = {
            "project": here.project.root,
            "workspace": here.for_writing.directory,
            "on": is_on,
            **totals,
        }
        facts["effects"] = [{"id": known.entry.id, **vars(counted)} for known, counted in effects.items()]
        facts |= {"rules": [known.entry.id for known in rules], "guards": [known.entry.id for known, _ in guards]}
        print_json(facts | {"lessons": len(lessons), "waiting": questions, "brief": list(map(views.record, chosen))})
        return
    say(f"Project:   {path(here.project.root)}{'' if is_on else ' (off; `self-improve-hook on` starts it)'}")
    say(f"Workspace: {path(here.for_writing.directory)}")
    say(f"Seen:      {count(totals['calls'], 'call')} in {count(totals['sessions'], 'session')}, over all projects")
    say(f"Lessons:   {len(lessons)} for this project, {len(chosen)} of them in the brief")
    for title, group in {"In the brief:": chosen, "Rules:": rules}.items():
        if group:
            say("\n".join([title, *(f"  - {brief.line(it)}\n    {it.entry.id}: {effects[it]}" for it in group)]))
    for known, change in guards:
        say(f"{change.proposal.title} ({known.entry.id}: {effects[known]})")
    notes = {
        f"{left_out} more did not fit; `self-improve-hook config brief_bytes N` sets the budget.": left_out,
        f"{questions} waiting for `self-improve-hook review`.": questions,
        "Some events are not learned from yet; `self-improve-hook drain` does it now.": not pending.is_drained(),
        "No hook has run yet. `self-improve-hook doctor` checks the wiring.": not usage.latest_first(),
    }
    for note in (note for note, applies in notes.items() if applies):
        say(note)
