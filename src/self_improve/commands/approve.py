import click

from self_improve.commands import decisions
from self_improve.commands.here import Here


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--text", metavar="TEXT", help="With one ID: keep its lesson in these words.")
@click.pass_obj
def approve(here: Here, ids: tuple[str, ...], text: str | None) -> None:
    """Say yes to what `review` lists: keep a candidate, or apply a proposal, also one that the evaluator declined."""
    if text is not None and len(ids) != 1:
        raise click.UsageError("--text goes with one ID.")
    decisions.decide_by_id(here, ids, (), text)
