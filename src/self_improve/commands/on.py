import click

from self_improve.commands.here import Here
from self_improve.commands.off import everywhere_option
from self_improve.commands.output import path, say
from self_improve.store.state import switch


@click.command()
@everywhere_option
@click.pass_obj
def on(here: Here, everywhere: bool) -> None:
    """Undo `off`."""
    switch.turn("" if everywhere else here.project.root, on=True)
    if switch.is_off_in(""):
        say("Still off everywhere. Run `self-improve-hook on --everywhere`.")
    elif switch.is_off_in(here.project.root):
        say(f"On, except in {path(here.project.root)}. `self-improve-hook on` turns that on too.")
    else:
        say("On." if everywhere else f"On in {path(here.project.root)}.")
