import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.store.entries import markdown, sync_copies
from self_improve.store.entries.lint import Note, check, lacks_metadata, real_entries
from self_improve.store.entries.workspace import FILES, Workspace


@click.command()
@click.option(
    "--fix", is_flag=True, help="First repair what a merge or a sync has done: conflicts, duplicates, copies."
)
@json_option
@click.pass_obj
def lint(here: Here, fix: bool, as_json: bool) -> None:
    """Report invalid, expired and stale entries. Exits 1 if there is an ERROR."""
    workspaces = _where_merges_land(here, as_json) if fix else here.existing(as_json)
    fixed = {"fixed": _fix(workspaces, quiet=as_json)} if fix else {}
    documents = [markdown.load(place.file(kind)) for place in workspaces for kind in FILES]
    notes, entries = check(documents, here.today), real_entries(documents)
    for copy in (copy for document in documents for copy in sync_copies.beside(document.file)):
        problem = "is a sync tool's copy, and is not read. `lint --fix` takes it in"
        notes.append(Note("WARN", copy.name, problem, str(copy), 1))
    levels = Counter(note.level for note in notes)
    totals = {
        "entries": len(entries),
        "errors": levels["ERROR"],
        "warnings": levels["WARN"],
        "expired": levels["EXPIRED"],
        "stale": levels["STALE"],
        "without metadata": sum(map(lacks_metadata, entries)),
    }
    if as_json:
        counts = {name.replace(" ", "_"): number for name, number in totals.items()}
        print_json({**counts, "findings": list(map(vars, notes)), **fixed})
    else:
        for note in notes:
            # Scripts match the other kinds of line whole.
            is_fixed_form = note.level in ("EXPIRED", "STALE") or ", which is still " in note.problem
            where = "" if is_fixed_form else f" ({path(note.file)}:{note.line})"
            say(f"{note.level} {note.id} {note.problem}{where}")
        say("lint: " + ", ".join(f"{number} {name}" for name, number in totals.items()))
    sys.exit(1 if levels["ERROR"] else 0)


def _where_merges_land(here: Here, may_be_empty: bool) -> list[Workspace]:
    """Lessons are read from the main checkout, but a merge in a worktree damages the worktree's copy."""
    own = Workspace(Path(here.checkout))
    if here.base or here.checkout == here.project.root or not own.exists:
        return here.existing(may_be_empty)
    return [own, *(place for place in here.for_reading if place.is_global and place.exists)]


def _fix(workspaces: list[Workspace], quiet: bool) -> list[dict[str, Any]]:
    from self_improve.reflect import changes, entry_moves
    from self_improve.team.repair import repair

    done, report = [], (lambda line: None) if quiet else say
    with changes.writing() as book:
        for place in workspaces:
            for made in repair(book, place):
                done.append(vars(made))
                for change in made.changes:
                    report(f"FIXED {path(made.file)}: {change}")
                report(f"The file as it was is {path(made.backup)}.")
            entries = [entry for kind in FILES for entry in markdown.load(place.file(kind)).entries]
            for move in entry_moves.follow(book, entries):
                report(f"On this machine, {move}.")
    return done
