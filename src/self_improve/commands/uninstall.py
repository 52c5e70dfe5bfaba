import os
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from self_improve.commands import judge_setup
from self_improve.commands.here import Here
from self_improve.commands.install import remove_skill, show_change
from self_improve.commands.output import path, say
from self_improve.continuity import blocks, daily, memory_files
from self_improve.hosts import table, wiring
from self_improve.hosts.installer import Installer
from self_improve.reflect import outstanding
from self_improve.store.disk import config, files, git, lines, locks, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import FILES, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem, Refused, raise_all
from self_improve.store.state import profiles, uninstalled
from self_improve.team import git_setup


@click.command()
@click.option("--host", "names", type=click.Choice(table.NAMES), multiple=True, help="[default: all]")
@click.option("--project", is_flag=True, help="Only from this project's settings.")
@click.option("--purge", is_flag=True, help="Also delete the entries, the ledger, the settings and the backups.")
@click.option("--yes", is_flag=True, help="Purge without asking; needed with no terminal.")
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")
@click.pass_obj
def uninstall(here: Here, names: tuple[str, ...], project: bool, purge: bool, yes: bool, dry_run: bool) -> None:
    """Take the hooks and the skill out of every place that `install` put them in, and list what stays.

    With the last host goes git's merge driver. --purge covers all profiles, and with no terminal needs --yes. It also
    deletes the record of what was off or private, so a later `backfill` reads those transcripts too.
    """
    if project and purge:
        raise click.UsageError("--purge deletes what all projects share, so it does not go with --project.")
    chosen = [table.named(name).installer() for name in names or table.NAMES]
    settings = {file: installer for installer in chosen for file in _settings(installer, here, project)}
    if purge and _any_is_wired(here, apart_from=names or table.NAMES):
        raise click.UsageError(
            "--purge deletes what all hosts share, and another still has the hooks. Leave --host out."
        )
    for installer in chosen if not dry_run and os.path.isdir(places.state_dir()) else ():
        uninstalled.note(installer.name, here.project.root if project else "")
    _take_out(settings, dry_run)
    if project:
        return
    for installer in chosen if not dry_run else ():
        judge_setup.take_out(installer)
    if not dry_run and not _any_is_wired(here):
        for place in workspace.pinned():
            if git_setup.remove_driver(place.base):
                say(f"Took the merge driver out of {path(place.base)}.")
    _rules_that_stay()
    _leftovers(here, list(settings), purge, yes, dry_run)


def _take_out(settings: dict[Path, Installer], dry_run: bool) -> None:
    found, problems, kept_skills = False, [], set()
    for file, installer in settings.items():
        try:
            found |= _unwire(installer, file, dry_run)
        except Problem as problem:  # The other hosts are still cleared.
            problems.append(problem)
            kept_skills.add(installer.skill_folder(file))
    for folder in dict.fromkeys(
        installer.skill_folder(file) for file, installer in settings.items() if _holds_its_skill(installer, file)
    ):
        if folder not in kept_skills:
            remove_skill(folder, dry_run)
    raise_all(problems)
    if not found:
        say("No hooks of ours are in the settings.")


def _settings(installer: Installer, here: Here, only_project: bool) -> list[Path]:
    own = list(installer.project_settings(here.checkout).values())
    return own if only_project else [installer.user_settings(), *own, *filter(installer.owns, wiring.ever_wired())]


def _holds_its_skill(installer: Installer, file: Path) -> bool:
    """A project's skill folder may be a link to the user's own, which is not that project's to empty."""
    folder = installer.skill_folder(file)
    return file == installer.user_settings() or not Workspace(folder.parents[2]).leads_out(folder)


def _any_is_wired(here: Here, apart_from: tuple[str, ...] = ()) -> bool:
    installers = (host.installer() for host in table.every() if host.name not in apart_from)
    return any(
        installer.wired(file) for installer in installers for file in _settings(installer, here, only_project=False)
    )


def _unwire(installer: Installer, file: Path, dry_run: bool) -> bool:
    if installer.plugins(file):
        say(f"The plugin is still enabled. `{installer.name} plugin uninstall {places.NAME}` removes it.")
    if not installer.wired(file):
        return False
    unwired = partial(installer.rewired, file=file, launcher=None)
    if dry_run:
        show_change(file, files.read(file), unwired(files.read(file)))
        return True
    with locks.writer():
        installer.rewrite(file, unwired)
        for own in installer.companions([]):
            _delete(own)
    say(f"Took the hooks out of {path(file)}.")
    for remark in installer.remarks(file) if installer.wired(file) else ():
        say(f"Warning: {remark.message}", err=True)
    return True


def _rules_that_stay() -> None:
    try:
        with ledger.reading() as book:
            written = {Path(change.proposal.edit.file) for change in book.journal.in_force("rule", "skill")}
    except Problem:
        return  # A damaged ledger must not stand in the way of leaving.
    held = sorted(file for file in written if lines.marked(files.read(file)))
    _list("The host keeps loading the rules in these files, until you delete the lines marked `self-improve:`:", held)


def _leftovers(here: Here, settings: list[Path], purge: bool, yes: bool, dry_run: bool) -> None:
    folders = _workspaces(here)
    own, shared = _entry_files(folders)
    notes, mixed = _notes(folders)
    own += [*notes, config.user_file(), *(old for file in settings for old in wiring.backups(file))]
    own = [item for item in (*own, Path(places.state_dir())) if item.exists()]
    _list("These stay in any case, since git tracks them or they lie behind a link:", shared)
    _list("These notes stay in any case, since text of yours may stand beside ours:", mixed)
    _list("To be deleted:" if purge else "These stay; `self-improve-hook uninstall --purge` deletes them:", own)
    if not purge or not own or dry_run:
        return
    if not yes and not sys.stdin.isatty():
        raise Refused("Nothing was deleted: there is no terminal to ask at. Once the user agrees, add --yes.")
    if yes or click.confirm("Delete them?"):
        with locks.writer(seconds=locks.seconds_for_a_drain()):  # A drain under way would write some of it again.
            for item in own:
                _delete(item)
        _delete(Path(places.state_dir()))  # On Windows, the lock could not go while it was held.
        say("Deleted.")


def _workspaces(here: Here) -> list[Workspace]:
    """With the global workspace of each profile, whose state goes too."""
    found = [*workspace.for_reading(here.project), *workspace.pinned()]
    return list(dict.fromkeys([*found, *(Workspace(Path(base)) for base in profiles.others()[0])]))


def _entry_files(folders: list[Workspace]) -> tuple[list[Path], list[Path]]:
    """Those that a purge deletes, and those that are shared."""
    own, shared = list[Path](), list[Path]()
    for place in folders:
        for file in filter(Path.exists, map(place.file, FILES)):
            (shared if _is_shared(place, file) else own).append(file)
    return own, shared


def _is_shared(place: Workspace, file: Path) -> bool:
    """A link, in the global workspace too, may lead to a folder that the user's other machines have."""
    is_linked = file.resolve() != place.base.resolve() / file.relative_to(place.base)
    is_linked = is_linked or (place.is_global and place.base.is_symlink())
    return is_linked or git.ask(file.parent, "ls-files", "--error-unmatch", "--", file.name) is not None


def _notes(folders: list[Workspace]) -> tuple[list[Path], list[Path]]:
    """The notes that quote sessions: those that have only our lines, and the others."""
    own, mixed = list[Path](), list[Path]()
    for place in folders:
        of_sessions = [place.base / "memory" / name for name in (memory_files.STATE, memory_files.BUFFER)]
        for file in filter(Path.is_file, [*of_sessions, *daily.files_in(place.base)]):
            has_ours, has_others = (blocks if file in of_sessions else daily).authors(file)
            if has_ours:
                (mixed if has_others or _is_shared(place, file) else own).append(file)
        for file in filter(Path.is_file, (place.directory / name for name in ("OUTSTANDING.md", "NEXT_TICKET.md"))):
            (own if outstanding.is_only_ours(files.read(file)) and not _is_shared(place, file) else mixed).append(file)
    return own, mixed


def _list(title: str, items: list[Path]) -> None:
    if items:
        say("\n".join([title, *(f"  {path(item)}" for item in items)]))


def _delete(item: Path) -> None:
    if item.is_dir() and not item.is_symlink():
        shutil.rmtree(item, ignore_errors=sys.platform == "win32")
    else:
        item.unlink(missing_ok=True)
    if item.parent.name in (".learnings", "memory", places.NAME):
        with suppress(OSError):  # It holds something else, or is a link.
            item.parent.rmdir()
