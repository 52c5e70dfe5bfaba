import os

import click

from self_improve.commands.here import Here
from self_improve.commands.off import described, scope_of, scope_options
from self_improve.commands.output import say
from self_improve.drain import drain
from self_improve.store.disk import locks, places
from self_improve.store.problem import Problem
from self_improve.store.state import projects, switch


@click.command()
@scope_options
@click.pass_obj
def on(here: Here, everywhere: bool, glob: str | None, by_default: bool) -> None:
    """Undo `off`, or choose this project in spite of an `off` that covers it."""
    scope = scope_of(here, everywhere, glob, by_default)
    if glob and not switch.is_turned_off(scope):
        raise Problem(f"No `off` has the pattern {glob}. In a project that is off, `doctor` names the one that has.")
    _follow_a_move(here)
    switch.turn(scope, on=True)
    if switch.is_turned_off(switch.EVERYWHERE):
        say("Still off everywhere. Run `self-improve-hook on --everywhere`.")
    elif cause := switch.cause(here.project.root):
        say(f"On, except {described(cause)[0]}. `self-improve-hook on` turns this project on too.")
    else:
        say(f"On {described(scope)[0]}." if scope == here.project.root else "On.")


def _follow_a_move(here: Here) -> None:
    """Or the next drain would bring the old folder's `off` along, and undo this command."""
    projects.remember(here.project.root)
    if os.path.exists(places.state("moves")):
        with locks.writer(seconds=locks.seconds_for_a_drain()):
            drain.drain()
