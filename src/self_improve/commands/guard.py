import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.reflect import changes, outstanding, propose
from self_improve.reflect.reflection import Reflection
from self_improve.store.entries import manual
from self_improve.store.problem import Refused


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--rewrite", is_flag=True, help="Correct the command instead of refusing it.")
@click.option("--remove", is_flag=True, help="Take the guard away.")
@click.pass_obj
def guard(here: Here, entry_id: str, rewrite: bool, remove: bool) -> None:
    """Refuse an entry's bad command before it runs, and give the fix. The agent gets through by sending it again."""
    _, entry = manual.find(here.existing(), entry_id)
    with changes.writing() as book:
        old = [it for it in book.journal.in_force("guard") if it.proposal.is_about(entry)]
        reflection = Reflection(book, here.project, attended=True)
        known = next((it for it in reflection.live if it.entry == entry and it.lesson and it.lesson.best.bad), None)
        if remove and not old:
            raise Refused(f"{entry_id} has no guard. `self-improve-hook status` lists them.")
        if not remove and not (known and known.lesson):
            raise Refused(
                f"{entry_id} cannot have a guard: that takes an active lesson of this project, learned on this "
                "machine, whose command is known to fail by its words alone. `promote` makes a rule of it instead."
            )
        if known and known.lesson and rewrite and "swap" not in known.lesson.best.bad:
            raise Refused(f"The fix of {entry_id} is no plain substitution. Leave --rewrite out to refuse the command.")
        for change in old:
            changes.roll_back(book, change)
        if known and not remove:
            book.set_verdict(known.approval_key, True)
            change = changes.apply(book, propose.guard(reflection, known, rewrite), by="user")
            outstanding.update(reflection)
            say(f"{change.proposal.title}. `self-improve-hook guard {entry_id} --remove` takes it away.")
        else:
            say(f"{entry_id}: guard removed")
