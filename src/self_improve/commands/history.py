import click

from self_improve.commands.output import json_option, path, print_json, say
from self_improve.events import clock
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Change


@click.command()
@json_option
def history(as_json: bool) -> None:
    """List every change that was made to a rules file or a guard, the newest last."""
    with ledger.reading() as book:
        changes = book.journal.changes()
    if as_json:
        print_json(list(map(_record, changes)))
        return
    for change in changes:
        where = f" ({path(change.proposal.edit.file)})" if change.proposal.edit.file else ""
        say(f"{change.id}  {clock.day(change.time)}  {change.state:8} by {change.by}  {change.proposal.title}{where}")
    if not changes:
        say("Nothing has been changed yet.")


def _record(change: Change) -> dict[str, object]:
    proposal = change.proposal
    about = {
        "proposal": proposal.id,
        "kind": proposal.kind,
        "title": proposal.title,
        "entry": proposal.entry_id or None,
    }
    facts = {"id": change.id, "time": clock.stamp(change.time), "state": change.state, "by": change.by}
    return facts | about | {"target": proposal.edit.file or None}
