import json
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.store.disk import config as settings
from self_improve.store.disk import judge_off, locks
from self_improve.store.entries.workspace import Workspace
from self_improve.store.problem import Problem, Refused
from self_improve.store.state import index


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME [VALUE]]")
@click.option("--project", is_flag=True, help="Write this project's .learnings/config.json, not your own file.")
@click.option("--unset", is_flag=True, help="Remove NAME from the file.")
@json_option
@click.pass_obj
def config(here: Here, words: tuple[str, ...], project: bool, unset: bool, as_json: bool) -> None:
    """Show the settings and where each comes from, show one, or set one."""
    words = words[1:] if words[:1] in (("get",), ("set",), ("list",)) else words
    if len(words) > 2 or (unset and len(words) != 1):
        raise click.UsageError("Give NAME to read a setting, NAME VALUE to set it, or --unset NAME.")
    if unset or len(words) == 2:
        value = None if unset else settings.checked(words[0], settings.from_text(*words))
        _store(here, words[0], value, project)
    if words and not unset:
        settings.check_name(words[0])
    known, problems = settings.load(here.project.root)
    shown = {name: setting for name, setting in known.items() if words[:1] in ((), (name,))}
    if as_json:
        print_json({name: vars(setting) for name, setting in shown.items()})
    else:
        for name, setting in shown.items():
            say(f"{name} = {json.dumps(setting.value)}  ({path(setting.origin)})")
    if problems:
        raise Problem("\n".join(problems))


def _store(here: Here, name: str, value: object, in_project: bool) -> None:
    file = settings.project_file(here.project.root) if in_project else settings.user_file()
    if in_project and value is not None and not settings.is_for_projects(name, value):
        raise Refused(f"A project may not set {name} so. Leave --project out to set it for yourself.")
    if in_project:
        place = Workspace(Path(here.project.root))
        if not place.exists and value is not None:
            raise Problem(f"{place.directory} does not exist. Run `self-improve-hook init local` first.")
        place.check_inside(file)
    with locks.writer():
        settings.store(file, name, value)
        if in_project and name == "judge" and value is None:
            judge_off.lift(here.project.root)
            index.invalidate_all()  # The next hook must not serve the old setting.
