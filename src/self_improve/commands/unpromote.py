import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.reflect import changes, promotion
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import edits, manual
from self_improve.store.problem import Refused
from self_improve.text.excerpt import redacted


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--revoke", is_flag=True, help="The lesson was wrong: retire the entry too.")
@click.option("--note", default="", help="Why; written under the status.")
@click.pass_obj
def unpromote(here: Here, entry_id: str, revoke: bool, note: str) -> None:
    """Take an entry's rule out of every file that has it. Only the marked line goes."""
    known = here.find(entry_id)
    entry, entry_id = known.entry, known.entry.id
    with changes.writing() as book:
        held = promotion.holders(entry, here.checkout, book.journal)
        if not held and (entry.status == "promoted" or not revoke):
            raise Refused(
                f"No rule has the marker of {entry_id}. If one is left, take it out by hand; then use `set-status`."
            )
        for file, line in held:
            title, edit = f"Took out the rule of {entry_id}", Edit(str(file), old=line)
            removal = promotion.proposal_for("removal", title, known, here.checkout, edit)
            removal.details = {"revokes": True} if revoke else {}
            changes.apply(book, removal, "user", redacted(note), str(here.today))
            say(f"{entry_id}: removed from {file}")
        if revoke:
            manual.edit(
                entry, lambda entry: edits.with_status(entry, "revoked", f"{here.today} {redacted(note) or 'revoked'}")
            )
    say(f"{entry_id}: status {here.find(entry_id).entry.status}")
