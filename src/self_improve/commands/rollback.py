import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.reflect import changes
from self_improve.store.problem import Problem, Refused


@click.command()
@click.option("--id", "wanted", metavar="ID", help="A change from `history`, or its proposal.")
@click.pass_obj
def rollback(here: Here, wanted: str | None) -> None:
    """Undo the last change that bears on this project. What you have edited in the file since then stays.

    The file gets its old bytes back if it is as we left it. Otherwise only our line comes out.
    """
    with changes.writing() as book:
        own = ("", here.project.root, here.checkout)
        found = [
            change
            for change in book.journal.changes()
            if wanted in (change.id, change.proposal.id) or (not wanted and change.proposal.project in own)
        ]
        change = next((change for change in reversed(found) if change.state == "applied"), None)
        if wanted and not found:
            raise Problem(f"There is no change {wanted}. `self-improve-hook history` lists them.")
        if not change:
            raise Refused(
                f"{wanted} has been rolled back already." if wanted else "There is nothing to roll back here."
            )
        batch = change.proposal.details.get("batch")
        together = [other for other in book.journal.changes() if batch and other.proposal.details.get("batch") == batch]
        for undone in [other for other in reversed(together) if other.state == "applied"] or [change]:
            if remark := changes.roll_back(book, undone):
                raise Refused(remark)
            say(f'{undone.id}: rolled back "{undone.proposal.title}"')
