import sys

import click

from self_improve.commands import checkup
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.hosts import table
from self_improve.store.state import faults
from self_improve.text.language.plurals import count

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command()
@click.option("--clear", is_flag=True, help="Forget the logged faults first.")
@json_option
@click.pass_obj
def doctor(here: Here, clear: bool, as_json: bool) -> None:
    """Run each wired hook in a scratch directory, and show the last week's faults. Exits 1 if there is a problem.

    With the judge on, it also sends that model one small request.

    It also reports missing or double wiring, places that cannot be written, and wrong settings. It runs a line of a
    project's settings only if that is this install's own.
    """
    if clear:
        faults.clear()
    checks = checkup.checks(here)
    problems = [check for check in checks if check.level == "problem"]
    if as_json:
        print_json({"ok": not problems, "checks": list(map(vars, checks))})
    else:
        for before, check in zip([None, *checks], checks, strict=False):
            if check.host != (before.host if before else None):
                click.secho(table.named(check.host).title if check.host else "All hosts", bold=True)
            click.secho(f"{check.level:8}", fg=_COLOURS[check.level], nl=False)
            say(f"{check.subject:15} {check.message}")
        has_faults = any(problem.subject == "fault" for problem in problems)
        hint = " `self-improve-hook doctor --clear` forgets the faults." if has_faults else ""
        say(f"{count(len(problems), 'problem')}.{hint}" if problems else "No problems.")
    sys.exit(1 if problems else 0)
