"""What `install` offers and tells once the hooks are wired."""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.hosts.host import Host
from self_improve.store.disk import files, locks, places, programs
from self_improve.store.problem import Problem
from self_improve.store.state import switch
from self_improve.text.language.plurals import count

_WORST = 3
_READING = "recall, show, entries, status, resume and judge --questions"


def allow_reading(host: Host, file: Path, is_allowed: bool, dry_run: bool) -> None:
    installer, text = host.installer(), files.read(file)
    change = partial(installer.with_reading_allowed, file=file, is_allowed=is_allowed)
    if change(text) == text:
        return
    if not dry_run:
        with locks.writer():
            installer.rewrite(file, change)
    done = f"{'Would allow' if dry_run else 'Allowed'}{'' if is_allowed else ' no more'}"
    say(f"{host.title}: {done}, in {path(file)}: {_READING}.")


def offer_backfill(context: click.Context, hosts: list[Host]) -> None:
    found = sum(len(host.transcripts().stored()) for host in hosts)
    earlier = f"your earlier sessions ({count(found, 'transcript')})"
    if found and sys.stdin.isatty() and click.confirm(f"Learn from {earlier} now?", default=True):
        from self_improve.commands.backfill import backfill

        context.invoke(backfill)
    elif found:
        say(f"`self-improve-hook backfill` learns from {earlier}; try it with --dry-run.")


def tell_of_the_instructions(here: Here) -> None:
    """The worst findings about the instruction files of the project that `install` runs in."""
    if not os.path.exists(os.path.join(here.checkout, ".git")) or switch.is_off(here.project.root):
        return
    from self_improve.audit.project_tree import ProjectTree
    from self_improve.commands import audit

    with suppress(Problem, OSError):  # `audit` itself names the cause.
        if found := audit.findings(here, ProjectTree(Path(here.checkout))).findings:
            say(f"\n`self-improve-hook audit` has {count(len(found), 'finding')} about this project's instructions:")
            say("\n".join(f"  {proposal.title}" for proposal in found[:_WORST]))


def say_what_is_next(hosts: list[Host], offers_reading: bool) -> None:
    commands = " or ".join(dict.fromkeys(host.command for host in hosts))
    say("\nNext: start a new session, and work as you always do.")
    say("  A line tells you when something is learned, and how to mute it.")
    say(f"  {commands} shows what a session was told and what it taught.")
    say("  `self-improve-hook status` shows a project's lessons, and `review` what waits.")
    if offers_reading and any(host.installer().asks_before_reading for host in hosts):
        say("  `install --allow` lets the agent look lessons up without asking you.")
    if not programs.find(places.NAME):
        say("  Your PATH lacks self-improve-hook. Run `pipx ensurepath`, and open a new shell.")
