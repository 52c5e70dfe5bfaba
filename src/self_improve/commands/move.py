import os
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.off import described
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.drain import drain, project_moves
from self_improve.recall import catalog, unplaced
from self_improve.reflect import run
from self_improve.store.disk import judge_off, locks
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem, Refused
from self_improve.store.state import projects, switch
from self_improve.text.language.plurals import count


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path))
@click.option("--below", is_flag=True, help="Take every gone folder inside FOLDERS.")
@json_option
@click.pass_obj
def move(here: Here, folders: tuple[Path, ...], below: bool, as_json: bool) -> None:
    """Bring the lessons and sessions of FOLDERS, which were deleted or renamed, to this project. It cannot be undone.

    With no FOLDERS, list the gone folders that have lessons.
    """
    if not folders:
        _list(here, as_json)
        return
    root = here.project.root
    had_the_judge = not judge_off.holder(root)
    with locks.writer():
        drain.drain()  # Or what the hooks have logged there would come in under the old name afterwards.
        with ledger.writing() as book:
            gone = _chosen(book, folders, below)
            _check_that_none_is_off([root, *gone])
            projects.remember(root)
            old_ones, new = [Project(folder, Project(folder).tag) for folder in gone], Project(root, Project(root).tag)
            project_moves.bring_along(book, old_ones, new)
            drain.settle(book).raise_problems()
            project_moves.rename_in_entries(old_ones, new)
            drain.commit_learned(book)
            run.reflect(book, here.project)  # What came along may be overruled here.
    lessons = len(catalog.for_project(Project(root)))
    if as_json:
        print_json({"moved": gone, "project": root, "lessons": lessons})
        return
    which = path(gone[0]) if len(gone) == 1 else count(len(gone), "folder")
    say(f"Moved what was learned in {which} to {path(root)}, which now has {count(lessons, 'lesson')}.")
    if had_the_judge and judge_off.holder(root):
        say("The judge was off there, so it is here too. `self-improve-hook config --project --unset judge` lifts it.")


def _list(here: Here, as_json: bool) -> None:
    with ledger.reading() as book:
        found = unplaced.by_folder(book, here.project)
    if as_json:
        print_json({"unplaced": found})
        return
    for folder, lessons in found.items():
        say(f"{path(folder)}: {count(lessons, 'lesson')}")
    if found:
        say("In the project that one belongs to, run `self-improve-hook move FOLDER`.")
    else:
        say("No lesson is left under a folder that is gone.")


def _chosen(book: Ledger, folders: tuple[Path, ...], below: bool) -> list[str]:
    gone, chosen = unplaced.gone_folders(book), []
    for given in folders:
        # As it was typed too: a transcript may be from another system.
        names = {str(given), os.path.abspath(given.expanduser()), os.path.realpath(given.expanduser())}
        if below:
            found = [folder for folder in gone if any(Path(folder).is_relative_to(name) for name in names)]
        elif any(map(os.path.isdir, names)):
            raise Problem(f"{path(given)} is still there, and keeps its lessons. --below takes the gone folders in it.")
        else:
            found = [folder for folder in gone if folder in names]
        if not found:
            raise Problem(f"Nothing is kept for {path(given)}. `self-improve-hook move` lists the gone folders.")
        chosen += found
    return list(dict.fromkeys(chosen))


def _check_that_none_is_off(folders: list[str]) -> None:
    for folder in folders:
        if scope := switch.cause(folder):
            where, flags = described(scope)
            way = f"Run `self-improve-hook on{flags}`" + ("" if flags else " in a folder at that path")
            raise Refused(f"Learning is off {where}, so nothing was moved. {way}, and try again.")
