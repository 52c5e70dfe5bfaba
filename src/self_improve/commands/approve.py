import click

from self_improve.commands.decisions import decide
from self_improve.commands.here import Here


@click.command()
@click.argument("proposal_id", metavar="ID")
@click.pass_obj
def approve(here: Here, proposal_id: str) -> None:
    """Apply a proposal, also one that the evaluator declined."""
    decide(here, proposal_id, approved=True)
