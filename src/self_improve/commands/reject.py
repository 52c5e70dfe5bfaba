import click

from self_improve.commands.decisions import decide
from self_improve.commands.here import Here


@click.command()
@click.argument("proposal_id", metavar="ID")
@click.pass_obj
def reject(here: Here, proposal_id: str) -> None:
    """Turn a proposal down. It returns only with new evidence."""
    decide(here, proposal_id, approved=False)
