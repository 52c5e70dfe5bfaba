import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.recall import catalog, views


@click.command()
@json_option
@click.pass_obj
def entries(here: Here, as_json: bool) -> None:
    """List every entry, whatever its scope, one tab-separated line each.

    The columns: id, file, line, status, source, scope, paths, verified, expires, supersedes, context, content, action.
    """
    everything = catalog.load(here.existing(may_be_empty=as_json), here.today).known
    if as_json:
        print_json([views.record(known) for known in everything])
        return
    for known in everything:
        say("\t".join(views.columns(known.entry)))
