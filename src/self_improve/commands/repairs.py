from dataclasses import asdict

import click

from self_improve.commands import repair_views
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.drain import drain
from self_improve.drain.workers import Workers
from self_improve.events import clock
from self_improve.hosts import usage
from self_improve.learn import repair_dry_run
from self_improve.learn.repair_dry_run import Change
from self_improve.recall.repairs import Repairs
from self_improve.store.ledger import ledger
from self_improve.store.state import pending
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count

_SHOWN = 10


@click.command()
@click.option("--dry-run", is_flag=True, help="List the recorded calls that a repair would have changed.")
@json_option
@click.pass_obj
def repairs(here: Here, dry_run: bool, as_json: bool) -> None:
    """List the repairs of this project, and how many calls each has saved. `mute NAME` stops one.

    --dry-run judges the latest 500 sessions, each call with only the fixes that had worked before it. It goes by
    today's disk where the calls show nothing, and applies no guard or permission rule.

    --json lists id, kind, text, count, entries and objection; with --dry-run, call_id, was, becomes, why, session, time
    and has_failed.
    """
    with ledger.reading() as book:
        is_learned = pending.is_drained() and not book.unlearned(drain.VERSION)
    with ledger.reading() if is_learned else ledger.scratch_copy() as book:
        if not is_learned:
            drain.learn(book, Workers())
        found = Repairs.here(book, here.project, here.checkout)
        if dry_run:
            _of_the_dry_run(repair_dry_run.of(book, here.project, found), found.is_on, as_json)
        elif as_json:
            print_json(list(map(repair_views.record, found.in_force)))
        else:
            _of_all(found, here)


def _of_all(found: Repairs, here: Here) -> None:
    in_force, host = found.in_force, usage.in_project(here.checkout)[0]
    for known in in_force:
        say(repair_views.line(known))
    if not found.is_on:
        say("Repairs are off. `self-improve-hook repairs --dry-run` shows what they would have saved you.")
        say("`self-improve-hook install --repairs` turns them on.")
        return
    if others := [known for known in found.all if known.objection]:
        say("Not in force:")
        say("\n".join(f"{repair_views.line(known)} ({known.objection})" for known in others))
    if ended := found.ended:
        say(f"Ended for one program or folder, since a call failed all the same: {', '.join(ended)}")
    say(f"{count(found.log.calls(), 'call')} repaired in this project. `self-improve-hook mute NAME` stops a repair.")
    if not host.can_repair:
        say(f"{host.title} lets no hook change a call, so it is told the lessons instead.")


def _of_the_dry_run(changes: list[Change], is_on: bool, as_json: bool) -> None:
    if as_json:
        print_json(list(map(asdict, changes)))
        return
    for change in changes[-_SHOWN:]:
        say(f"{clock.day(change.time)}  {one_line(change.why, 300)}")
        say("\n".join(f"  {line}" for line in repair_views.before_and_after(change)))
    failed, more = sum(change.has_failed for change in changes), " --json lists them all." * (len(changes) > _SHOWN)
    say(f"Repairs would have changed {count(len(changes), 'call')} in this project, of which {failed} failed.{more}")
    if not is_on:
        say("`self-improve-hook install --repairs` turns them on.")
