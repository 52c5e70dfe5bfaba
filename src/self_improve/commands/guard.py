from functools import partial

import click

from self_improve.commands import guard_wiring
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.guards import as_written
from self_improve.reflect import changes, guards, outstanding
from self_improve.reflect.reflection import Reflection
from self_improve.store.entries import edits, manual
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.problem import Problem, Refused
from self_improve.text.checks import phrasing, vocabulary
from self_improve.text.excerpt import redacted

_FORMS = "\n".join(["A Check is one or more of these, joined by `;`:", *(f"  {it}" for it in vocabulary.FORMS)])


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--check", "wanted", metavar="TEXT", help='Give the entry this Check first, such as "never run `npm`".')
@click.option("--rewrite", is_flag=True, help="Correct the command instead of refusing it.")
@click.option("--remove", is_flag=True, help="Take the guard away.")
@click.option("--dry-run", is_flag=True, help="Only show what it would have stopped in your sessions.")
@json_option
@click.pass_obj
def guard(
    here: Here, entry_id: str, wanted: str | None, rewrite: bool, remove: bool, dry_run: bool, as_json: bool
) -> None:
    """Stop the calls that break an entry's Check, or that its lesson knows to fail, and tell the agent why."""
    if remove and (wanted or dry_run or as_json):
        raise click.UsageError("--remove takes no other option.")
    if wanted is not None and (
        fault := "it holds a secret" if redacted(wanted) != wanted else vocabulary.fault_in(wanted)
    ):
        raise Problem(f"That Check cannot be used: {fault}. {_FORMS}")
    _, entry = manual.find(here.existing(), entry_id)
    entry_id = entry.id
    if remove:
        _remove(entry)
        return
    with ledger.reading() if dry_run else changes.writing() as book:
        reflection = Reflection(book, here.project, attended=True)
        known = next((it for it in reflection.known if it.entry == entry and it.is_live), None)
        if not known:
            raise Refused(f"{entry_id} cannot have a guard: it is retired, or belongs to another project.")
        proposal = _proposal(reflection, known, wanted, rewrite)
        (run,) = guards.tried(reflection, [proposal])
        if not dry_run:
            _set(reflection, known, proposal)
    remarks = [] if dry_run else list(guard_wiring.for_edits(here))
    if as_json:
        facts = {"entry": entry_id, "title": proposal.title, "check": proposal.trigger.get("check"), "set": not dry_run}
        print_json(facts | {"sessions": run.sessions, "stops": list(map(vars, run.stops)), "remarks": remarks})
        return
    next_step = (
        "Without --dry-run it is set." if dry_run else f"`self-improve-hook guard {entry_id} --remove` lifts it."
    )
    for line in (f"{proposal.title}.", "\n  ".join(run.lines()), next_step, *remarks):
        say(line)


def _proposal(reflection: Reflection, known: KnownEntry, wanted: str | None, rewrite: bool) -> Proposal:
    entry, trigger = known.entry, as_written(known)
    bad = known.lesson.best.bad if known.lesson and not known.is_foreign else {}
    if rewrite and (wanted or "swap" not in bad):
        raise Refused(f"The fix of {entry.id} is no plain substitution. Leave --rewrite out to refuse the command.")
    if rewrite or (bad and not (wanted or trigger["check"])):
        return guards.of_a_failure(reflection, known, rewrite)
    check = " ".join((wanted or trigger["check"]).split()) or phrasing.compiled(f"{entry.summary}. {entry.fix}"[:600])
    if not check:
        raise Refused(
            f"{entry.id} cannot have a guard as it is: its words do not say plainly which calls to stop. "
            f"Give it a Check with --check, or `promote` it to a rule. {_FORMS}"
        )
    if fault := vocabulary.fault_in(check):
        raise Refused(f"The Check of {entry.id} in {path(entry.file)}:{entry.line} cannot be read: {fault}. {_FORMS}")
    return guards.of_a_check(reflection, known, trigger | {"check": check})


def _set(reflection: Reflection, known: KnownEntry, proposal: Proposal) -> None:
    check = proposal.trigger.get("check")
    if check and check != as_written(known)["check"]:
        manual.edit(known.entry, partial(edits.with_values, values={"Check": check}))
    if not check:  # Its fix is what the agent is told.
        reflection.book.set_verdict(known.approval_key, True)
    changes.apply(reflection.book, proposal, by="user")
    outstanding.update(reflection)


def _remove(entry: Entry) -> None:
    with changes.writing() as book:
        old = [it for it in book.journal.in_force("guard") if it.proposal.is_about(entry)]
        if not old:
            raise Refused(f"{entry.id} has no guard. `self-improve-hook status` lists them.")
        for change in old:
            changes.roll_back(book, change)
    say(f"{entry.id}: guard removed")
