import sys
from dataclasses import replace
from pathlib import Path

import click

from self_improve.commands import proposals
from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.recall import brief, catalog
from self_improve.reflect import background, changes, retire
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, lines, locks, places
from self_improve.store.ledger import ledger
from self_improve.store.problem import Refused
from self_improve.store.state import pending
from self_improve.team import publication
from self_improve.team.publication import Plan
from self_improve.text.excerpt import one_line

_NAMED = 5


@click.command()
@click.argument("entry_ids", nargs=-1, metavar="[ID]...")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show the diff.")
@click.pass_obj
def publish(here: Here, entry_ids: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Put the team's lessons into the instruction file that this project's hosts read, a line each.

    It shows the diff, and asks. Personal advice, facts about this machine, and a line that somebody took out stay
    out, unless you name their IDs. `rollback` undoes it.
    """
    if here.checkout == places.home():
        raise Refused("This is your home directory, and no project. Run `publish` in a repository.")
    if not dry_run and not pending.is_drained():
        with locks.writer(seconds=locks.seconds_for_a_drain()):
            background.drain_and_reflect()
    plan = _plan(here, entry_ids)
    _show(plan)
    if not plan.proposals or dry_run:
        say("This was a dry run: nothing was written." if plan.proposals else "There is nothing new to publish.")
    elif yes or _agrees():
        _write(here, plan)


def _plan(here: Here, entry_ids: tuple[str, ...]) -> Plan:
    with ledger.reading() as book:
        entries = [known for known in catalog.load(here.for_reading, book=book).known if known.applies_in(here.project)]
        named = [here.find(name, book) for name in dict.fromkeys(entry_ids)]
        for known in (known for known in named if not known.applies_in(here.project)):
            raise Refused(f"{known.entry.id} belongs to {known.project_name}. Publish it from there; nothing changed.")
        return publication.plan(book, here.project, here.checkout, entries, named)


def _show(plan: Plan) -> None:
    for proposal in plan.proposals:
        proposals.show_diff(lines.diff(proposal.edit, proposal.details["file"]) + "\n")
        if proposal.edit.goes_first:
            say(f"Codex reads only the start of {proposal.details['file']}, so a new block goes before its sections.")
    for reason, left_out in plan.left_out.items():
        say(f"Left out as {reason}:")
        for known in left_out[:_NAMED]:
            say(f"  {known.entry.id}  {one_line(brief.words(known), 90)}")
        if len(left_out) > _NAMED:
            say(f"  and {len(left_out) - _NAMED} more")
    if plan.left_out:
        say("`self-improve-hook publish ID` takes one in all the same, unless it has a local detail.")


def _agrees() -> bool:
    if not sys.stdin.isatty():
        raise Refused("Nothing was written. Add --yes to publish this.")
    return click.confirm("Publish this?", default=False)


def _write(here: Here, plan: Plan) -> None:
    for proposal in plan.proposals:
        files.check_writable(Path(proposal.edit.file))
    with changes.writing() as book:
        for proposal in plan.proposals:
            changes.apply(book, proposal, by="user")
        for removal in list(retire.published(Reflection(book, here.project, attended=True))):
            if not removal.held:  # The batch has `rollback` put it back together with the rest.
                changes.apply(book, replace(removal, details={"batch": plan.proposals[0].details["batch"]}), by="user")
    names = ", ".join(proposal.details["file"] for proposal in plan.proposals)
    say(f"Published in {names}. Commit that, or undo it with `self-improve-hook rollback`.")
