import os
from collections.abc import Callable

import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.store.problem import Problem
from self_improve.store.state import projects, switch


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--by-default", is_flag=True, help="In the projects that you have not chosen with `on`."),
        click.option("--glob", metavar="PATTERN", help="In the folders that match, such as '~/clients/*'."),
        click.option("--everywhere", "--global", is_flag=True, help="In all projects, not only this one."),
    ):
        command = option(command)
    return command


def scope_of(here: Here, everywhere: bool, glob: str | None, by_default: bool) -> str:
    if everywhere + by_default + (glob is not None) > 1:
        raise Problem("Give one of --everywhere, --glob and --by-default.")
    if glob is None:
        return switch.EVERYWHERE if everywhere else switch.BY_DEFAULT if by_default else here.project.root
    if len(glob.strip().splitlines()) != 1:
        raise Problem("--glob takes one pattern, in quotes, such as '~/clients/*'.")
    pattern = os.path.normpath(os.path.expanduser(glob.strip()))
    is_a_name = not os.path.isabs(pattern) and os.sep not in pattern and not glob.startswith(".")
    if is_a_name or pattern.startswith("*"):  # It matches at any depth.
        return switch.GLOB + os.path.join("*", pattern.removeprefix("**" + os.sep).removeprefix("*" + os.sep))
    return switch.GLOB + os.path.realpath(pattern)


def described(scope: str) -> tuple[str, str]:
    """Where it is, and the flags that name it."""
    if scope.startswith(switch.GLOB):
        pattern = path(scope.removeprefix(switch.GLOB))
        return f"in the folders that match {pattern}", f" --glob '{pattern}'"
    if scope == switch.BY_DEFAULT:
        return "in every project that you have not chosen with `self-improve-hook on`", " --by-default"
    return (f"in {path(scope)}", "") if scope else ("everywhere", " --everywhere")


@click.command()
@scope_options
@click.pass_obj
def off(here: Here, everywhere: bool, glob: str | None, by_default: bool) -> None:
    """Make the hooks do nothing in this project and the folders below. What happens meanwhile is never learned from.

    A call from elsewhere that reaches into such a folder is skipped too. A --glob also covers later folders, and a bare
    name matches at any depth. `on` with the same option undoes each.
    """
    projects.remember(here.project.root)  # So that it stays off when its folder moves.
    switch.turn(scope := scope_of(here, everywhere, glob, by_default), on=False)
    where, flags = described(scope)
    say(f"Off {where}{'' if flags else ' and below'}. `self-improve-hook on{flags}` undoes that.")
