import sys
from collections import Counter

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.store import markdown
from self_improve.store.lint import check, lacks_metadata, real_entries
from self_improve.store.workspace import FILES


@click.command()
@json_option
@click.pass_obj
def lint(here: Here, as_json: bool) -> None:
    """Report invalid, expired and stale entries. Exits 1 if there is an ERROR."""
    documents = [markdown.load(place.file(kind)) for place in here.existing(as_json) for kind in FILES]
    notes, entries = check(documents, here.today), real_entries(documents)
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
        print_json({name.replace(" ", "_"): n for name, n in totals.items()} | {"findings": list(map(vars, notes))})
    else:
        for note in notes:
            # Scripts match the other kinds of line whole.
            is_fixed_form = note.level in ("EXPIRED", "STALE") or ", which is still " in note.problem
            where = "" if is_fixed_form else f" ({path(note.file)}:{note.line})"
            say(f"{note.level} {note.id} {note.problem}{where}")
        say("lint: " + ", ".join(f"{number} {name}" for name, number in totals.items()))
    sys.exit(1 if levels["ERROR"] else 0)
