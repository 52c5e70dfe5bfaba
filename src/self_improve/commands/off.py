import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.store.state import switch

everywhere_option = click.option("--everywhere", "--global", is_flag=True, help="In all projects, not only this one.")


@click.command()
@everywhere_option
@click.pass_obj
def off(here: Here, everywhere: bool) -> None:
    """Make the hooks do nothing in this project. What happens meanwhile is never learned from."""
    switch.turn("" if everywhere else here.project.root, on=False)
    where, flag = ("everywhere", " --everywhere") if everywhere else (f"in {path(here.project.root)}", "")
    say(f"Off {where}. `self-improve-hook on{flag}` undoes that.")
