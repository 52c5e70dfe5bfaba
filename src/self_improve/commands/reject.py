import click

from self_improve.commands import decisions
from self_improve.commands.here import Here


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.pass_obj
def reject(here: Here, ids: tuple[str, ...]) -> None:
    """Say no to what `review` lists. A proposal returns only with new evidence, and a candidate not at all."""
    decisions.decide_by_id(here, (), ids, None)
