import sys
from collections import Counter
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.commands.share import share
from self_improve.hosts.launch import launcher
from self_improve.recall import brief, catalog, selection
from self_improve.store.disk import files, locks, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import FILES, TITLES, Workspace
from self_improve.team import git_setup, shared_entry
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count


@click.command()
@click.argument("where", type=click.Choice(["global", "local"]))
@click.option(
    "--share/--no-share", "moves", default=None, help="With local: move this project's lessons in. [default: ask]"
)
@click.pass_context
def init(context: click.Context, where: str, moves: bool | None) -> None:
    """Create a workspace: `global` for all your projects, `local` inside this one, to share through git."""
    here: Here = context.obj
    if moves and (where == "global" or here.base):
        raise click.UsageError("--share goes only with `init local`, without --base.")
    place = workspace.global_workspace() if where == "global" else Workspace(Path(here.project.root))
    place = Workspace(here.base) if here.base else place
    with locks.writer():
        place.check_inside(place.directory)
        place.choose()
        place.prepare()
        missing = [kind for kind in FILES if not place.file(kind).exists()]
        for kind in missing:
            place.check_inside(place.file(kind))
            files.write(place.file(kind), TITLES[kind].encode(), replacing=b"")
    say(f"{'Created' if missing else 'Already there:'} {path(place.directory)}")
    if place.is_global:
        if (place.directory / ".git").exists() or any(place.tracks(place.file(kind)) for kind in FILES):
            _set_up_git(place, place.directory, "Run `init global` once on your other machines too.")
        return
    say("This project's lessons go there from now on. They quote what you tell the agent.")
    elsewhere = "" if here.base or here.checkout == here.project.root else " in the main checkout"
    say(f"Commit it{elsewhere} to share them, or add it to .gitignore.")
    say(f"Lessons about this machine go to {path(workspace.global_workspace().directory)}.")
    checkout = Path(places.find_checkout(str(here.base)) if here.base else here.checkout)
    if (checkout / ".git").exists():
        _set_up_git(place, checkout, "Each teammate runs `init local` once for that.")
    else:
        say("This is no git repository. If it becomes one, run `init local` again to set up merging.")
    if moves is not False and not here.base:
        _offer_the_earlier_lessons(context, is_agreed=bool(moves))


def _set_up_git(place: Workspace, checkout: Path, elsewhere: str) -> None:
    with locks.writer():
        for file in git_setup.write_git_files(place):
            say(f"Wrote {path(file)}.")
        if git_setup.add_driver(checkout, launcher()):
            say(f"git now merges the entries whole in this clone. {elsewhere}")


def _offer_the_earlier_lessons(context: click.Context, is_agreed: bool) -> None:
    served = selection.settled(catalog.for_project(context.obj.project)).served
    earlier = sorted((known for known in served if known.workspace.is_global), key=lambda known: known.entry.id)
    reasons = {known: shared_entry.why_it_stays_out(known) for known in earlier}
    offered = [known for known in earlier if not reasons[known]]
    if offered and not is_agreed:
        say(f"\nLearned here so far, and only in your own workspace: {count(len(offered), 'lesson')}.")
        for known in offered:
            say(f"  {known.entry.id}  {one_line(brief.words(known), 160)}")
    if offered and (is_agreed or (sys.stdin.isatty() and click.confirm("Move them in?", default=True))):
        context.invoke(share, entry_ids=tuple(known.entry.id for known in offered))
    elif offered:
        say("`self-improve-hook init local --share` moves them in.")
    if staying := Counter(filter(None, reasons.values())):
        kinds = " and ".join(f"{number} {why}" for why, number in staying.items())
        say(f"These stay yours alone: {kinds}. `self-improve-hook share ID` brings one in.")
