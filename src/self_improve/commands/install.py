import difflib
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from self_improve.commands import first_minute, judge_setup, repairs_setup
from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.hosts import bundled_skill, launch, table
from self_improve.hosts.host import Host
from self_improve.hosts.installer import Installer
from self_improve.store.disk import files, locks
from self_improve.store.entries.workspace import Workspace
from self_improve.store.problem import Problem, raise_all


@click.command()
@click.option("--host", "names", type=click.Choice(table.NAMES), multiple=True, help="[default: those found]")
@click.option("--project", is_flag=True, help="Only for this project.")
@click.option("--local", is_flag=True, help="Only for you in this project, in Claude Code.")
@click.option("--replace", is_flag=True, help="Take the hooks of older self-improve scripts out without asking.")
@click.option("--judge/--no-judge", default=None, help="Whether the host's own model words the lessons. [default: ask]")
@click.option("--repairs/--no-repairs", default=None, help="Whether a call that would fail is mended. [default: ask]")
@click.option(
    "--allow/--no-allow", default=None, help="Whether the agent may run our read-only commands without asking you."
)
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")
@click.pass_context
def install(
    context: click.Context,
    names: tuple[str, ...],
    project: bool,
    local: bool,
    replace: bool,
    judge: bool | None,
    repairs: bool | None,
    allow: bool | None,
    dry_run: bool,
) -> None:
    """Add the hooks and the skill to each host. The rest of its settings stays, and they are backed up first."""
    here: Here = context.obj
    scope = "local" if local else "project" if project else ""
    targets, changed, problems = _targets(names, scope, here), [], []
    if repairs is not None:
        repairs_setup.choose(repairs, dry_run)
    elif not dry_run:
        repairs_setup.note_if_on()
    for host, file in targets:
        try:
            if _wire(host, file, dry_run):
                changed.append(host)
            _add_skill(host, file, here, dry_run)
            _warn(host.installer(), file, here)
            _offer_replacement(host.installer(), here, replace, dry_run)
            if allow is not None:
                first_minute.allow_reading(host, file, allow, dry_run)
        except Problem as problem:  # One host's broken file is no reason to leave the others out.
            problems.append(problem)
    if scope == "project":
        say("The hook lines name this machine's Python, so do not commit them for a team.")
    if len(problems) < len(targets):
        judge_setup.choose([host for host, _ in targets], judge, dry_run)
    if not dry_run and len(problems) < len(targets):
        _finish(context, targets, changed, offers_reading=allow is None)
    raise_all(problems)


def _finish(
    context: click.Context, targets: list[tuple[Host, Path]], changed: list[Host], offers_reading: bool
) -> None:
    """The backfill comes first, since it shows what repairs would have saved."""
    first_minute.offer_backfill(context, changed)
    if repairs_setup.ask([host for host, _ in targets]):
        for host, file in targets:
            with suppress(Problem), locks.writer():  # A file that cannot be wired has been named already.
                host.installer().wire(file, launch.launcher())
    if changed:
        first_minute.tell_of_the_instructions(context.obj)
        first_minute.say_what_is_next(changed, offers_reading)


def _targets(names: tuple[str, ...], scope: str, here: Here) -> list[tuple[Host, Path]]:
    chosen = [table.named(name) for name in dict.fromkeys(names)]
    chosen = chosen or [host for host in table.every() if host.installer().is_present()]
    default = [table.named(table.DEFAULT)]
    if not scope:
        return [(host, host.installer().user_settings()) for host in chosen or default]
    able = [host for host in chosen if scope in host.installer().project_settings(here.checkout)]
    if names and able != chosen:
        raise click.UsageError(
            f"{next(host for host in chosen if host not in able).title} has no --{scope}. Leave it out."
        )
    targets = [(host, host.installer().project_settings(here.checkout)[scope]) for host in able or default]
    for _, file in targets:
        Workspace(Path(here.checkout)).check_inside(file)
    return targets


def _wire(host: Host, file: Path, dry_run: bool) -> bool:
    installer, launcher, old = host.installer(), launch.launcher(), files.read(file)
    new = installer.rewired(old, file, launcher)
    outdated = installer.outdated(launcher)
    if new == old and not outdated:
        say(f"{host.title}: Already installed in {path(file)}.")
        return False
    if dry_run:
        for own in outdated:
            say(f"Would write {path(own)}")
        show_change(file, old, new)
        return True
    with locks.writer():
        backup = installer.wire(file, launcher)
    say(f"{host.title}: Installed {len(installer.hooks)} hooks in {path(file)}. {installer.next_step}")
    if backup:
        say(f"The old file is kept as {path(backup)}.")
    return True


def _add_skill(host: Host, file: Path, here: Here, dry_run: bool) -> None:
    installer = host.installer()
    folder = installer.skill_folder(file)
    if other := installer.other_skill(file, here.checkout):
        say(f"{host.title} gets its {bundled_skill.NAME} skill from {other}.")
        remove_skill(folder, dry_run)
        return
    project = Workspace(Path(here.checkout))
    reason, outdated = bundled_skill.objection(folder), {}
    if not reason:
        outdated = bundled_skill.outdated(folder)
    if file != installer.user_settings() and any(map(project.leads_out, outdated)):
        reason = "a link leads out of the project"
    if reason:
        say(f"{path(folder)} stays as it is, since {reason}. For our skill, move it away and install again.")
        return
    if outdated and not dry_run:
        with locks.writer():
            bundled_skill.install(folder)
    if outdated:
        say(f"{'Would put' if dry_run else 'Put'} the skill in {path(folder)}.")
    for spare in installer.spare_skills(file):
        remove_skill(spare, dry_run)


def remove_skill(folder: Path, dry_run: bool) -> None:
    if not bundled_skill.is_ours(folder):
        return
    if reason := bundled_skill.objection(folder):
        say(f"{path(folder)} stays, since {reason}.")
        return
    if not dry_run:
        with locks.writer():
            bundled_skill.remove(folder)
    say(f"{'Would take' if dry_run else 'Took'} the skill out of {path(folder.parent)}.")


def show_change(file: Path, old: str, new: str) -> None:
    for line in difflib.unified_diff(old.splitlines(), new.splitlines(), str(file), str(file), n=1, lineterm=""):
        say(line)
    say("This was a dry run: nothing was written.")


def _warn(installer: Installer, chosen: Path, here: Here) -> None:
    for file in installer.all_settings(here.checkout):
        try:
            if installer.plugins(file) or (file.resolve() != chosen.resolve() and installer.wired(file)):
                say(f"Warning: {path(file)} also starts these hooks. Keep one of the two; `doctor` says how.", err=True)
            for remark in installer.remarks(file):
                say(f"Warning: {remark.message}", err=True)
        except Problem as problem:
            say(f"Warning: {problem}", err=True)


def _offer_replacement(installer: Installer, here: Here, agreed: bool, dry_run: bool) -> None:
    for file in installer.all_settings(here.checkout):
        try:
            lines = installer.older_hooks(file)
        except Problem:
            continue  # `_warn` has said so.
        if not lines:
            continue
        say(f"{path(file)} still runs older self-improve scripts, which do the same job:")
        say("\n".join(f"  {line[:200]}" for line in lines))
        if dry_run or not (agreed or (sys.stdin.isatty() and click.confirm("Take these hooks out?", default=True))):
            say("`self-improve-hook install --replace` takes those hooks out.")
            continue
        if file != installer.user_settings():
            Workspace(Path(here.checkout)).check_inside(file)
        with locks.writer():
            backup = installer.rewrite(file, partial(installer.without_older_hooks, file=file))
        say(f"Took them out; {path(backup)} has them. Your entries stay; `self-improve-hook import` gets the rest.")
