import os
import shutil
import sys
from functools import partial
from pathlib import Path

import click

from self_improve.commands import judge_setup
from self_improve.commands.here import Here
from self_improve.commands.install import remove_skill, show_change
from self_improve.commands.output import path, say
from self_improve.hosts import table, wiring
from self_improve.hosts.installer import Installer
from self_improve.recall import catalog, search
from self_improve.store.disk import config, files, lines, locks, places
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import FILES, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem, raise_all
from self_improve.team import git_setup


@click.command()
@click.option("--host", "names", type=click.Choice(table.NAMES), multiple=True, help="[default: all]")
@click.option("--project", is_flag=True, help="Only from this project's settings.")
@click.option("--purge", is_flag=True, help="Also delete the entries, the ledger, the settings and the backups.")
@click.option("--yes", is_flag=True, help="Purge without asking.")
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")
@click.pass_obj
def uninstall(here: Here, names: tuple[str, ...], project: bool, purge: bool, yes: bool, dry_run: bool) -> None:
    """Take the hooks and the skill out of every place that `install` put them in, and list what stays."""
    if project and purge:
        raise click.UsageError("--purge deletes what all projects share, so it does not go with --project.")
    chosen = [table.named(name).installer() for name in names or table.NAMES]
    settings = {file: installer for installer in chosen for file in _settings(installer, here, project)}
    if purge and _any_is_wired(here, apart_from=names or table.NAMES):
        raise click.UsageError(
            "--purge deletes what all hosts share, and another still has the hooks. Leave --host out."
        )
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
    for folder in dict.fromkeys(it.skill_folder(file) for file, it in settings.items() if _holds_its_skill(it, file)):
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
    return any(it.wired(file) for it in installers for file in _settings(it, here, only_project=False))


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
            written = {Path(it.proposal.edit.file) for it in book.journal.in_force("rule", "skill")}
    except Problem:
        return  # A damaged ledger must not stand in the way of leaving.
    held = sorted(file for file in written if lines.marked(files.read(file)))
    _list("The host keeps loading the rules in these files, until you delete the lines marked `self-improve:`:", held)


def _leftovers(here: Here, settings: list[Path], purge: bool, yes: bool, dry_run: bool) -> None:
    own, shared = _entry_files(here, keeps_others_text=purge and not yes and not sys.stdin.isatty())
    own += [Path(places.state_dir()), config.user_file(), *(old for file in settings for old in wiring.backups(file))]
    own = [item for item in own if item.exists()]
    _list("To be deleted:" if purge else "These stay; `self-improve-hook uninstall --purge` deletes them:", own)
    _list("These stay in any case, since git tracks them or they lie behind a link:", shared)
    if purge and own and not dry_run and (yes or not sys.stdin.isatty() or click.confirm("Delete them?")):
        for item in own:
            _delete(item)
        say("Deleted.")


def _entry_files(here: Here, keeps_others_text: bool) -> tuple[list[Path], list[Path]]:
    """Those that a purge deletes, and those that are shared."""
    folders = list(dict.fromkeys([*workspace.for_reading(here.project), *workspace.pinned()]))
    entries = [(place, place.file(kind)) for place in folders for kind in FILES if place.file(kind).exists()]
    shared = [file for place, file in entries if place.tracks(file) or place.leads_out(file)]
    own = [file for _, file in entries if file not in shared]
    if keeps_others_text:
        for file in _written_by_others(folders) & set(own):
            own.remove(file)
            say(f"{path(file)} stays, since it has text that we did not write. With --yes it goes too.")
    return own, shared


def _list(title: str, items: list[Path]) -> None:
    if items:
        say("\n".join([title, *(f"  {path(item)}" for item in items)]))


def _written_by_others(folders: list[Workspace]) -> set[Path]:
    found = catalog.load(folders)
    loose = {
        it.file: search.loose_lines(it, [(own.start, own.end) for own in it.entries], [""]) for it in found.documents
    }
    notes = {file for file, lines in loose.items() if any(text.strip("-") for _, text in lines)}
    return notes | {known.entry.file for known in found.known if not known.is_ours}


def _delete(item: Path) -> None:
    if item.is_dir() and not item.is_symlink():
        shutil.rmtree(item)
    else:
        item.unlink(missing_ok=True)
    if item.parent.name in (".learnings", places.NAME) and item.parent.is_dir() and not os.listdir(item.parent):
        item.parent.rmdir()
