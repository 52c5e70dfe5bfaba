from pathlib import Path

import click

from self_improve.commands.output import say
from self_improve.store.disk import files
from self_improve.store.entries.workspace import global_workspace
from self_improve.team import git_setup, merge
from self_improve.team.conflicts import Markers

_VERSION = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("merge-driver")
@click.argument("base", type=_VERSION)
@click.argument("ours", type=_VERSION)
@click.argument("theirs", type=_VERSION)
@click.argument("name", type=click.Path(path_type=Path))
def merge_driver(base: Path, ours: Path, theirs: Path, name: Path) -> None:
    """Merge three versions of the entries in NAME into OURS. git runs this, once `init` has set it up."""
    one_project = name.resolve().parent != global_workspace().directory.resolve()
    merged = merge.merge(files.read(base), files.read(ours), files.read(theirs), name, Markers(), one_project)
    files.write(ours, files.encoded(merged.text, like=files.read_bytes(ours)))
    say(git_setup.CONFLICT if merged.conflicts else git_setup.CLEAN)
    for note in (*merged.notes, *merged.conflicts):
        say(f"self-improve-hook: {name}: {note}.", err=True)
