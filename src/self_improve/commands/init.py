from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.hosts.launch import launcher
from self_improve.store.disk import files, locks, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import FILES, TITLES, Workspace
from self_improve.team import git_setup


@click.command()
@click.argument("where", type=click.Choice(["global", "local"]))
@click.pass_obj
def init(here: Here, where: str) -> None:
    """Create a workspace: `global` for all your projects, `local` inside this one, to share through git."""
    place = workspace.global_workspace() if where == "global" else Workspace(Path(here.project.root))
    place = Workspace(here.base) if here.base else place
    with locks.writer():
        place.prepare()
        missing = [kind for kind in FILES if not place.file(kind).exists()]
        for kind in missing:
            place.check_inside(place.file(kind))
            files.write(place.file(kind), TITLES[kind].encode(), replacing=b"")
    say(f"{'Created' if missing else 'Already there:'} {path(place.directory)}")
    if not place.is_global:
        say("This project's lessons go there from now on. They quote what you tell the agent.")
        say("Commit it to share them, or add it to .gitignore.")
        say(f"Lessons about this machine go to {path(workspace.global_workspace().directory)}.")
        _set_up_git(place, Path(places.find_checkout(str(here.base)) if here.base else here.checkout))


def _set_up_git(place: Workspace, checkout: Path) -> None:
    if not (checkout / ".git").exists():
        say("This is no git repository. If it becomes one, run `init local` again to set up merging.")
        return
    with locks.writer():
        for file in git_setup.write_git_files(place):
            say(f"Wrote {path(file)}.")
        if git_setup.add_driver(checkout, launcher()):
            say("git now merges the entries whole in this clone. Each teammate runs `init local` once for that.")
