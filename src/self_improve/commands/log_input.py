"""What `analyze`, `evolve` and `gate` read: files, standard input, or else our own ledger."""

from __future__ import annotations

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.logs.analysis import Analysis, analyse, is_target
from self_improve.logs.readers.log import Log
from self_improve.logs.record import Record, Unread
from self_improve.logs.tally import Tally
from self_improve.logs.text import shown
from self_improve.store.problem import Problem

Advance = Callable[[int], None]
_PATIENCE = 5
_WORTH_A_BAR = 2 << 20

files_argument = click.argument(
    "files", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
target_option = click.option("--target-file", "target", default="", metavar="NAME", help="Only this file or module.")
projects_option = click.option("--all-projects", is_flag=True, help="With no FILE: every project's calls.")


@dataclass
class Input:
    source: str
    tally: Tally
    unread: Unread = field(default_factory=Unread)
    request: dict[str, Any] = field(default_factory=dict)
    fixes: dict[str, str] = field(default_factory=dict)
    other_failures: dict[str, int] = field(default_factory=dict)

    def asked(self, name: str, choices: Sequence[str]) -> str:
        """What the request object says, or the first of the choices."""
        value = str(self.request.get(name) or choices[0]).strip().lower()
        if value not in choices:
            raise Problem(f'{self.source}: "{name}" is "{shown(value)}". Make it one of {", ".join(choices)}.')
        return value

    def analysed(self, target: str) -> Analysis:
        return analyse(self.tally, target or str(self.request.get("target_file") or ""), self.fixes)

    def record(self) -> dict[str, Any]:
        other = {"other_failures": self.other_failures} if self.other_failures else {}
        return {"source": self.source, "unreadable": unread_record(self.unread), **other}


def read(here: Here, files: Sequence[str], target: str, all_projects: bool) -> Input:
    if files and all_projects:
        raise click.UsageError("--all-projects is about our own ledger. Leave it out, or name no FILE.")
    if not files and (all_projects or not _is_piped()):
        return _ledger(here, all_projects)
    with progress(files or ["-"]) as advance:
        return read_logs(files or ["-"], target, Unread(), advance)


def read_logs(files: Sequence[str], target: str, unread: Unread, advance: Advance) -> Input:
    tally, names = Tally(), []
    request: dict[str, Any] = {}
    for file in files:
        log = Log(file if file == "-" else Path(file), unread, advance)
        tally.add(_labelled(log.records(), target) if target else log.records())
        request |= log.request or {}
        names.append(shown(log.name))
    return Input(", ".join(names), tally.close(), unread, request)


def _labelled(records: Iterable[Record], target: str) -> Iterator[Record]:
    """A line with no module is the target's if it names it. So is any that names a file, as a stack trace does."""
    for time, level, message, module in records:
        is_about = target in message and (not module or ("." in target and not is_target(module, target)))
        yield time, level, message, target if is_about else module


def _ledger(here: Here, all_projects: bool) -> Input:
    from self_improve.logs import own_calls
    from self_improve.recall import catalog

    workspaces = catalog.all_workspaces(here.for_reading) if all_projects else here.for_reading
    calls = own_calls.read(None if all_projects else here.project.root, workspaces, here.today)
    tally = Tally(is_grouped=True)
    tally.add(calls.records)
    source = f"the ledger of {'all projects' if all_projects else shown(here.project.name)}"
    return Input(source, tally.close(), fixes=calls.fixes, other_failures=dict(calls.other_failures))


def _is_piped() -> bool:
    """Whether standard input has something. A caller may hold a pipe open and never write, so the wait has an end."""
    try:
        if sys.stdin is None or sys.stdin.isatty():
            return False
        if sys.platform != "win32" and not select.select([sys.stdin], [], [], _PATIENCE)[0]:
            say(f"Nothing came on standard input in {_PATIENCE} s, so this is the ledger. `-` waits for it.", err=True)
            return False
        return bool(sys.stdin.buffer.peek(1))  # type: ignore[union-attr]
    except (OSError, ValueError):
        return False


@contextmanager
def progress(files: Sequence[str]) -> Iterator[Advance]:
    size = sum(map(os.path.getsize, files)) if all(file != "-" and os.path.isfile(file) for file in files) else None
    if not sys.stderr.isatty() or (size is not None and size < _WORTH_A_BAR):
        yield lambda _: None  # Importing rich would take longer than a small log does.
        return
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task("Reading", total=size))


def unread_record(unread: Unread) -> dict[str, Any]:
    samples = [{"file": shown(file), "line": line, "cause": shown(cause)} for file, line, cause in unread.samples]
    return {"count": unread.count, "samples": samples}


def fail_if_unreadable(given: Input) -> None:
    if given.unread.count and not given.tally.lines:
        raise Problem(f"{given.source}: no line could be read. Give JSON, JSON Lines, CSV, logfmt or a text log.")
