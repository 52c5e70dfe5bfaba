import os
from dataclasses import replace
from functools import partial

import click

from self_improve.commands import guard_wiring
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.drain import drain
from self_improve.learn.dry_run import DryRun
from self_improve.recall import absent_guards
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.guards import as_learned, as_written
from self_improve.reflect import changes, guards, outstanding
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.surroundings import Disk
from self_improve.store.entries import edits, manual
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Change, Guard, Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem, Refused
from self_improve.text.checks import from_advice, vocabulary
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Check
from self_improve.text.checks.session import Session
from self_improve.text.excerpt import redacted
from self_improve.text.shell.paths import folder_in

_FORMS = "\n".join(["A Check is one or more of these, joined by `;`:", *(f"  {form}" for form in vocabulary.FORMS)])


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--check", "wanted", metavar="TEXT", help='Give the entry this Check first, such as "never run `npm`".')
@click.option("--rewrite", is_flag=True, help="Correct the command instead of refusing it.")
@click.option("--remove", is_flag=True, help="Take the guard away.")
@click.option("--dry-run", is_flag=True, help="Only show what it would have stopped in your sessions.")
@click.option("--try", "command", metavar="COMMAND", help="Only tell whether it would stop this command. Nothing runs.")
@json_option
@click.pass_obj
def guard(
    here: Here,
    entry_id: str,
    wanted: str | None,
    rewrite: bool,
    remove: bool,
    dry_run: bool,
    command: str | None,
    as_json: bool,
) -> None:
    """Stop the calls that break an entry's Check, or that its lesson knows to fail, and tell the agent why.

    --json lists every stop, and under `questions` the calls that would have been put to you.
    """
    if remove and any((wanted, dry_run, command, as_json)):
        raise click.UsageError("--remove takes no other option.")
    if command is not None and any((rewrite, dry_run, as_json)):
        raise click.UsageError("--try takes no other option but --check.")
    if wanted is not None:
        _refuse_if_unusable(wanted)
    if remove:
        _remove(here, entry_id)
        return
    _, entry = manual.find(here.existing(), entry_id)
    if command is not None:
        _try(here, entry, wanted, command)
        return
    with ledger.reading() if dry_run else changes.writing() as book:
        reflection = Reflection(book, here.project, attended=True)
        known = _live(reflection, entry)
        chosen = _for_a_rewrite(known, wanted) if rewrite else _for_a_refusal(known, wanted)
        proposal = guards.proposed(reflection, known, chosen)
        (run,) = guards.tried(reflection, [proposal])
        if not dry_run:
            _set(reflection, known, chosen, proposal)
    _report(here, proposal, run, is_set=not dry_run, as_json=as_json)


def _refuse_if_unusable(check: str) -> None:
    fault = "it holds a secret" if redacted(check) != check else vocabulary.fault_in(check)
    if fault:
        raise Problem(f"That Check cannot be used: {fault}. {_FORMS}")


def _try(here: Here, entry: Entry, wanted: str | None, command: str) -> None:
    """As the first call of a session, in the current folder."""
    with ledger.reading() as book:
        chosen = _for_a_refusal(_live(Reflection(book, here.project, attended=True), entry), wanted)
    cwd = os.getcwd()
    action = Action(here.checkout, cwd, command, around=Disk(), folder=folder_in(here.checkout, cwd))
    is_stopped = Check(chosen.check, chosen.paths).broken_by(action, Session())
    say(f"Check: {chosen.check}.")
    say(f"A guard with this Check {'stops' if is_stopped else 'does not stop'} that command.")


def _live(reflection: Reflection, entry: Entry) -> KnownEntry:
    for known in reflection.known:
        if known.entry == entry and known.is_live:
            return known
    raise Refused(f"{entry.id} cannot have a guard: it is retired, or belongs to another project.")


def _for_a_rewrite(known: KnownEntry, wanted: str | None) -> Guard:
    learned = None if known.is_foreign else as_learned(known)
    if wanted or not learned or learned.replacement is None:
        raise Refused(
            f"The fix of {known.entry.id} is no plain substitution. Leave --rewrite out to refuse the command."
        )
    return learned


def _for_a_refusal(known: KnownEntry, wanted: str | None) -> Guard:
    """The guard from the first there is: the given Check, the entry's, the lesson's, or one made of its words."""
    entry, written = known.entry, as_written(known)
    check = " ".join((wanted or written.check).split())
    if not check and not known.is_foreign and (learned := as_learned(known)):
        return replace(learned, replacement=None)
    check = check or from_advice.compiled(f"{entry.summary}. {entry.fix}"[:600])
    if not check:
        raise Refused(
            f"{entry.id} cannot have a guard as it is: its words do not say plainly which calls to stop. "
            f"Give it a Check with --check. {_FORMS}"
        )
    if fault := vocabulary.fault_in(check):
        raise Refused(f"The Check of {entry.id} in {path(entry.file)}:{entry.line} cannot be read: {fault}. {_FORMS}")
    return replace(written, check=check)


def _set(reflection: Reflection, known: KnownEntry, chosen: Guard, proposal: Proposal) -> None:
    if chosen.is_learned:  # The agent is told the lesson's fix, so the user approves that too.
        reflection.book.set_flag(known.approval_key, True)
    elif chosen.check != as_written(known).check:
        manual.edit(known.entry, partial(edits.with_values, values={"Check": chosen.check}))
    changes.apply(reflection.book, proposal, by="user")
    outstanding.update(reflection)


def _report(here: Here, proposal: Proposal, run: DryRun, is_set: bool, as_json: bool) -> None:
    remarks = list(guard_wiring.for_edits(here)) if is_set else []
    if as_json:
        check = proposal.guard.check if proposal.guard and not proposal.guard.is_learned else None
        facts = {"entry": proposal.entry_id, "title": proposal.title, "check": check, "set": is_set}
        calls = {"stops": list(map(vars, run.stops)), "questions": list(map(vars, run.questions))}
        print_json(facts | {"sessions": run.sessions, **calls, "remarks": remarks})
        return
    say(f"{proposal.title}.")
    say("\n  ".join(run.lines()))
    if is_set:
        say(f"`self-improve-hook guard {proposal.entry_id} --remove` lifts it.")
    else:
        say("Without --dry-run it is set.")
    for remark in remarks:
        say(remark)


def _remove(here: Here, entry_id: str) -> None:
    """The guard's entry may be on another branch."""
    with changes.writing() as book:
        in_force, absent = book.journal.in_force("guard"), absent_guards.in_project(book, here.project)
        old = [change for change in in_force if change.proposal in absent and change.proposal.entry_id == entry_id]
        if not old and _lift_from_a_line(book, in_force, entry_id):
            say(f"{entry_id}: guard removed")
            return
        if not old:
            _, entry = manual.find(here.existing(), entry_id)
            entry_id, old = entry.id, [change for change in in_force if change.proposal.is_about(entry)]
        if not old:
            raise Refused(f"{entry_id} has no guard. `self-improve-hook status` lists them.")
        for change in old:
            changes.roll_back(book, change)
    say(f"{entry_id}: guard removed")


def _lift_from_a_line(book: Ledger, in_force: list[Change], name: str) -> bool:
    """Lifts the guard of a written rule, or all that were adopted together. Returns whether there was one."""
    for change in (change for change in in_force if change.proposal.lines):
        rest = [line for line in change.proposal.lines if name not in (line.id, change.proposal.id)]
        if not rest:
            changes.roll_back(book, change)
            return True
        if rest != change.proposal.lines:
            book.journal.save(replace(change, proposal=replace(change.proposal, lines=rest)))
            drain.commit_learned(book)
            return True
    return False
