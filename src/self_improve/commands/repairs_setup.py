"""The part of repairs in `install`."""

from __future__ import annotations

import os
import shutil
import sys

import click

from self_improve.commands import repair_views
from self_improve.commands.output import say
from self_improve.hosts.host import Host
from self_improve.learn import repair_dry_run
from self_improve.learn.repair_dry_run import Change
from self_improve.recall.repairs import Repairs
from self_improve.store.disk import config, locks, places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.state import repairs
from self_improve.text.language.plurals import count

_WHAT = (
    "A repair changes a call that would fail for a mechanical reason, such as a shell that was left in a subfolder, "
    "or a word whose replacement was seen to work. The agent is told, and your permission rules still hold."
)
_PROJECTS, _SAMPLES = 10, 3


def choose(is_on: bool, dry_run: bool) -> None:
    """Do this before the hooks are wired: a line that runs before a read is wired only while repairs are on."""
    if not dry_run:
        with locks.writer():
            config.store(config.user_file(), "repairs", is_on)
        if is_on:
            repairs.note_on()
        else:
            shutil.rmtree(places.state("repairs"), ignore_errors=True)
    say(f"{'Would turn' if dry_run else 'Turned'} repairs {'on' if is_on else 'off'}.")


def note_if_on() -> None:
    """The user may have chosen them with `config`, or in settings from another machine."""
    if config.values(places.home())["repairs"]:
        repairs.note_on()


def ask(hosts: list[Host]) -> bool:
    """Asks a user who has not chosen yet. Returns whether they have turned repairs on."""
    if config.load(places.home())[0]["repairs"].origin != "default" or not any(host.can_repair for host in hosts):
        return False
    if not sys.stdin.isatty():
        say("Repairs are off. With `self-improve-hook install --repairs`, a call that would fail is mended first.")
        return False
    say(f"\n{_WHAT}")
    if saved := _saved():
        sessions = count(len({change.session for change in saved}), "session")
        say(f"In your history, repairs would have changed {count(len(saved), 'failed call')} in {sessions}, such as:")
        for change in list({change.why: change for change in saved}.values())[-_SAMPLES:]:
            say("\n".join(f"  {line}" for line in repair_views.before_and_after(change)))
    is_on = click.confirm("Turn repairs on?", default=True)
    choose(is_on, dry_run=False)
    return is_on


def _saved() -> list[Change]:
    """The failed calls that repairs would have changed in the projects of the latest sessions."""
    found = []
    with ledger.reading() as book:
        roots = dict.fromkeys(session.project for session in book.tally.sessions() if os.path.isdir(session.project))
        for project in map(Project, list(roots)[:_PROJECTS]):
            found += repair_dry_run.of(book, project, Repairs.here(book, project, project.root))
    return [change for change in found if change.has_failed]
