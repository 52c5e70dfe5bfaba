import difflib
import sys
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import count, path, say
from self_improve.hosts import launch, wiring
from self_improve.hosts.claude import install as claude
from self_improve.hosts.claude import transcripts
from self_improve.hosts.host import HOSTS
from self_improve.store import files, locks
from self_improve.store.problem import Problem
from self_improve.store.workspace import Workspace

host_option = click.option("--host", type=click.Choice(HOSTS), default="claude", expose_value=False)


@click.command()
@host_option
@click.option("--project", is_flag=True, help="Only for this project: .claude/settings.json.")
@click.option("--local", is_flag=True, help="Only for you in this project: .claude/settings.local.json.")
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")
@click.pass_context
def install(context: click.Context, project: bool, local: bool, dry_run: bool) -> None:
    """Add the hooks to Claude Code's settings. Everything else in the file stays, and it is backed up first."""
    here: Here = context.obj
    file = claude.project_settings(here.checkout, local) if project or local else claude.user_settings()
    if project or local:
        Workspace(Path(here.checkout)).check_inside(file)
    ours = claude.hooks_for(launch.launcher(), claude.takes_args())
    old = files.read(file)
    new = claude.rewired(old, file, ours)
    if new == old:
        say(f"Already installed in {path(file)}.")
    elif dry_run:
        show_change(file, old, new)
    else:
        with locks.writer():
            backup = wiring.rewrite(file, lambda text: claude.rewired(text, file, ours))
        say(f"Installed {len(ours)} hooks in {path(file)}. They run from the next session on.")
        if backup:
            say(f"The old file is kept as {path(backup)}.")
    if project and not local:
        say("The hook lines name this machine's Python. If the team shares that file, use --local instead.")
    _warn(file, here)
    if not dry_run and new != old:
        _offer_backfill(context)


def show_change(file: Path, old: str, new: str) -> None:
    for line in difflib.unified_diff(old.splitlines(), new.splitlines(), str(file), str(file), n=1, lineterm=""):
        say(line)
    say("This was a dry run: nothing was written.")


def warn_of_shared_lines(file: Path) -> None:
    for line in claude.shared_lines(file):
        say(f"Warning: {path(file)} keeps your line `{line}`. Take our hook out of it by hand.", err=True)


def _warn(chosen: Path, here: Here) -> None:
    for file in claude.all_settings(here.checkout):
        try:
            if claude.plugin_is_enabled(file) or (file.resolve() != chosen.resolve() and any(claude.wired(file))):
                say(f"Warning: {path(file)} also starts these hooks. Keep one of the two; `doctor` says how.", err=True)
            warn_of_shared_lines(file)
            if claude.read(file).get("disableAllHooks"):
                say(f"Warning: {path(file)} has disableAllHooks, so no hook runs until you remove it.", err=True)
        except Problem as problem:
            say(f"Warning: {problem}", err=True)


def _offer_backfill(context: click.Context) -> None:
    found = sum(1 for _ in transcripts.default_folder().glob("*/*.jsonl"))
    if not found:
        return
    if sys.stdin.isatty() and click.confirm(f"Learn from your {count(found, 'earlier session')} now?", default=True):
        from self_improve.commands.backfill import backfill

        context.invoke(backfill)
    else:
        say(f"`self-improve-hook backfill` learns from your {count(found, 'earlier session')}; try it with --dry-run.")
