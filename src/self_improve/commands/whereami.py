import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say


@click.command()
@json_option
@click.pass_obj
def whereami(here: Here, as_json: bool) -> None:
    """Print the workspace that new entries go to, the project's name and today's date."""
    place = here.for_writing
    scope = "global" if place.is_global else "project"
    facts = {"base": place.base, "scope": scope, "project": here.project.name, "today": here.today}
    if as_json:
        print_json(facts)
    else:
        say("\n".join(f"{name}={value}" for name, value in facts.items()))
