from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.recall import brief
from self_improve.reflect import changes
from self_improve.store.entries.workspace import Workspace
from self_improve.store.problem import Refused
from self_improve.team import shared_entry
from self_improve.text.excerpt import one_line


@click.command()
@click.argument("entry_ids", nargs=-1, required=True, metavar="ID...")
@click.pass_obj
def share(here: Here, entry_ids: tuple[str, ...]) -> None:
    """Move lessons from your own workspace into this project's, for the team. One for all your projects is copied."""
    place = Workspace(Path(here.project.root))
    if not place.exists or place.is_global:
        raise Refused(f"{path(place.base)} keeps no lessons of its own. Run `self-improve-hook init local` first.")
    with changes.writing() as book, shared_entry.keeping_choices(book, here.project):
        named = {known.name: known for known in (here.find(name, book) for name in entry_ids)}
        for known in (known for known in named.values() if not known.applies_in(here.project)):
            raise Refused(f"{known.entry.id} belongs to {known.project_name}. Share it from there; nothing moved.")
        place.check_inside(place.directory)
        place.choose()
        place.prepare()
        for known in named.values():
            is_copied = not known.project_name and bool(here.twins(known, book))
            if known.workspace.is_global and not is_copied:
                new = shared_entry.share(book, known, here.project)
                how = "moved" if known.project_name else "copied"
                say(f"{known.entry.id}: {how} in as {new.id}. {one_line(brief.words(known), 120)}")
            else:
                say(f"{known.entry.id} is there already.")
    say(f"Read {path(place.directory)} before you commit it: an entry quotes the call or the words behind it.")
