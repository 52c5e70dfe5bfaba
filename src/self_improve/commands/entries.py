import sys

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.recall import brief, catalog, instincts, tiers, views
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.entry import PRIORITIES, known_status
from self_improve.text.excerpt import clean

_LAST_CORRECTIONS = 10


@click.command()
@click.option("--tier", type=click.Choice(tiers.TIERS), help="Only this tier.")
@click.option("--corrections", is_flag=True, help=f"Only the last {_LAST_CORRECTIONS} corrections, the newest first.")
@click.option("--project", metavar="NAME", help="Only that project's own entries, from wherever you are.")
@click.option("--area", metavar="AREA", help="Only this Area.")
@click.option("--status", metavar="STATUS", help="Only this status.")
@click.option("--priority", type=click.Choice(PRIORITIES), help="Only this priority.")
@click.option(
    "--instincts", "as_instincts", is_flag=True, help="The lessons that hold: id, confidence, trigger, action."
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N.")
@json_option
@click.pass_obj
def entries(
    here: Here, /, corrections: bool, as_instincts: bool, limit: int | None, as_json: bool, **wanted: str | None
) -> None:
    """List every entry, whatever its scope. Options narrow the list, and combine.

    On a terminal it is a table. Piped, each is one tab-separated line: id, file, line, status, source, scope, paths,
    verified, expires, supersedes, context, content, action.

    --json lists id, kind, status, summary, fix, check, scope, source, file, line, count, sessions, confidence, muted,
    tier, and evidence with each session, call_id and fix_call_id. The sessions and the evidence are this machine's.
    With no workspace it exits 2, or with --json prints an empty list.
    """
    is_anywhere = wanted["project"] and not here.base
    places = catalog.all_workspaces(here.for_reading) if is_anywhere else here.existing(may_be_empty=as_json)
    found = [known for known in catalog.load(places, here.today).known if _fits(known, wanted)]
    if as_instincts:
        found = sorted(filter(instincts.is_one, found), key=lambda known: known.confidence, reverse=True)
    if corrections:
        found = sorted(filter(_was_a_correction, found), key=_when)[::-1]
    found = found[: limit or (_LAST_CORRECTIONS if corrections else None)]
    if as_json:
        print_json(list(map(instincts.record if as_instincts else views.record, found)))
    elif sys.stdout.isatty():
        _table(found, as_instincts)
    elif as_instincts:
        for record in map(instincts.record, found):
            say(f"{record['id']}\t{record['confidence']:.2f}\t{record['trigger']}\t{record['action']}")
    else:
        for known in found:
            say("\t".join(views.columns(known.entry)))


def _table(found: list[KnownEntry], as_instincts: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    names = ("Confidence", "Trigger", "Action") if as_instincts else ("Status", "Project", "Seen", "Lesson")
    columns = (Column("ID", no_wrap=True), *(Column(name, overflow="fold") for name in names))
    table = Table(*columns, box=None, pad_edge=False)
    for known in found:
        if as_instincts:
            it = instincts.record(known)
            cells = [f"{it['confidence']:.2f}", it["trigger"], it["action"]]
        else:
            status = "muted" if known.is_muted else known.entry.status
            cells = [status, known.project_name or "(all)", len(known.evidence) or "", brief.words(known)]
        table.add_row(*(Text(clean(str(cell))) for cell in (known.entry.id, *cells)))
    Console().print(table if found else "No entries.")


def _fits(known: KnownEntry, wanted: dict[str, str | None]) -> bool:
    entry = known.entry
    tier, project, area, status, priority = (
        (wanted[name] or "").strip().lower() for name in ("tier", "project", "area", "status", "priority")
    )
    areas = entry.get("area").lower()
    return (
        (not tier or tier == tiers.tier(known))
        and (not project or project.removeprefix("project:") == known.project_name.lower())
        and (not area or area in (areas, *map(str.strip, areas.replace("|", ",").split(","))))
        and (not status or (known_status(status) or status) == entry.status)
        and (not priority or priority == entry.get("priority").lower())
    )


def _was_a_correction(known: KnownEntry) -> bool:
    was_said = bool(known.lesson) and known.is_users_word and known.entry.kind == "learning"
    return (known.is_correction or was_said) and known.entry.status != "example"


def _when(known: KnownEntry) -> tuple[object, ...]:
    return known.last_day, known.last_moment, known.entry.line
