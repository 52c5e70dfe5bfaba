from dataclasses import asdict
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.recall import catalog
from self_improve.report import facts, page, report_file

_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@click.command()
@click.argument("file", required=False, type=_FILE)
@click.option("--output", "-o", type=_FILE, help="The same as FILE.")
@click.option("--all", "everything", is_flag=True, help="Cover every project on this machine.")
@json_option
@click.pass_obj
def report(here: Here, file: Path | None, output: Path | None, everything: bool, as_json: bool) -> None:
    """Write one HTML page on what goes wrong in this project, whether the lessons help, and what they cost.

    With no FILE it goes to the state directory, and with `-` to standard output. Only an earlier report is ever
    replaced. --json prints the page's facts, and writes the page only if FILE is given.
    """
    if file and output:
        raise click.UsageError("Give FILE or --output, not both.")
    file = file or output
    is_piped = str(file) == "-"
    if file and not is_piped:
        report_file.check(file)
    project = None if everything else here.project
    workspaces = catalog.all_workspaces(here.for_reading) if everything and not here.base else here.for_reading
    found = facts.gather(project, workspaces, here.today, whole=bool(here.base))
    if as_json:
        written = report_file.save(file, page.render(found)).absolute() if file and not is_piped else None
        print_json(asdict(found) | {"file": written})
    elif is_piped:
        click.echo(page.render(found), nl=False)
    else:
        written = (
            report_file.save(file, page.render(found))
            if file
            else report_file.save_by_default(project, page.render(found))
        )
        say(f"Wrote {written.absolute()}\nOpen it in a browser: {written.absolute().as_uri()}")
