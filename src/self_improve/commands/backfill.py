from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
from rich.console import Console
from rich.progress import DownloadColumn, Progress, SpinnerColumn

from self_improve.commands.output import json_option, path, print_json, say
from self_improve.drain import backfill as history
from self_improve.drain import drain, filing, workers
from self_improve.hosts import table
from self_improve.store.disk import config, locks, places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.text.language.plurals import count

Advance = Callable[[int], None]
_WORTH_SPREADING = 20_000_000


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would be learned, and write nothing.")
@click.option("--judge", is_flag=True, help="Have the chosen model judge and word the candidates, up to 200.")
@click.option("--host", "names", type=click.Choice(table.NAMES), multiple=True, help="[default: all]")
@json_option
def backfill(paths: tuple[Path, ...], names: tuple[str, ...], dry_run: bool, judge: bool, as_json: bool) -> None:
    """Learn from the hosts' transcripts: all of yours, or the files and folders in PATHS."""
    settings = config.values(places.home())
    if judge and (dry_run or settings["evaluator"] == "rules"):
        raise click.UsageError("--judge needs a model (`config evaluator NAME`), and does not go with --dry-run.")
    hosts = [table.named(name) for name in names or table.NAMES]
    files = history.find(list(paths) or [file for host in hosts for file in host.transcripts().stored()])
    size = sum(file.stat().st_size for file in files)
    with workers.started(size > _WORTH_SPREADING) as crew, _progress(size) as advance:
        read, filed = (_rehearse if dry_run else _learn)(files, crew, advance)
    for flaw in read.flaws:
        say(flaw, err=True)
    if as_json:
        totals = {"files": read.files, "events": read.events, "skipped_files": read.skipped, "dry_run": dry_run}
        print_json(totals | {"lessons": list(map(_record, filed.new))})
    elif files:
        _report(read, filed.new, dry_run)
    else:
        where = f"in {', '.join(map(path, paths))}" if paths else f"of {', '.join(host.title for host in hosts)}"
        say(f"No transcripts {where}.")
    filed.raise_problems()
    if judge:
        from self_improve.reflect import consult

        with consult.alone(seconds=settings["evaluator_seconds"]):
            judged, kept = consult.on_candidates(None, settings, batches=20)
        say(f"The evaluator judged {count(judged, 'candidate')}, and kept {kept}.", err=as_json)


@contextmanager
def _progress(size: int) -> Iterator[Advance]:
    console = Console(stderr=True)
    columns = (SpinnerColumn(), *Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Learning from transcripts", total=size + 1)  # It spins on until the lessons are in.
        yield partial(progress.advance, task)


def _learn(files: list[Path], crew: workers.Workers, advance: Advance) -> tuple[history.Read, filing.Filed]:
    with locks.writer(), ledger.writing() as book:
        return history.read(book, files, crew, advance), drain.settle(book, workers=crew)


def _rehearse(files: list[Path], crew: workers.Workers, advance: Advance) -> tuple[history.Read, filing.Filed]:
    with ledger.scratch_copy() as book:
        return history.read(book, files, crew, advance), filing.Filed(drain.refresh(book, crew))


def _record(lesson: Lesson) -> dict[str, object]:
    best = lesson.best
    return {
        "id": lesson.entry_id or None,
        "summary": best.summary,
        "fix": best.fix or None,
        "count": len(lesson.sightings),
    }


def _report(read: history.Read, new: list[Lesson], dry_run: bool) -> None:
    skipped = f" Skipped {read.skipped} of projects that are off." if read.skipped else ""
    say(f"Read {count(read.files, 'transcript')}, with {count(read.events, 'new event')}.{skipped}")
    errors = [lesson for lesson in new if lesson.best.kind == "error"]
    costliest = sorted(errors, key=lambda lesson: -len(lesson.sightings))[:5]
    calls = count(sum(len(lesson.sightings) for lesson in costliest), "failed call")
    these = "this one" if len(costliest) == 1 else f"these {len(costliest)}"
    say(count(len(new), "new lesson") + (f"; {these} cost you {calls}:" if costliest else "."))
    for lesson in costliest:
        where = "" if lesson.best.everywhere else f" [{Project(lesson.best.project).name}]"
        say(f"{len(lesson.sightings):5}×  {lesson.best.summary} {lesson.best.fix}".rstrip() + where)
    if dry_run:
        say("This was a dry run: nothing was written.")
    elif new:
        say(f"They are in {', '.join(sorted({path(Path(lesson.file).parent) for lesson in new}))}.")
