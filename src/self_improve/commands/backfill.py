import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import DownloadColumn, Progress, SpinnerColumn

from self_improve.commands import status_views
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.drain import backfill as history
from self_improve.drain import drain, entry_files, workers
from self_improve.hosts import table
from self_improve.recall import catalog, unplaced
from self_improve.store.disk import config, locks, places
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.problem import Busy
from self_improve.text.language.plurals import count

Advance = Callable[[int], None]
Reading = Callable[[Ledger], history.Read]
_WORTH_SPREADING = 20_000_000


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would be learned, and write nothing.")
@click.option("--judge", is_flag=True, help="Have the judge read them without asking; with none, the evaluator.")
@click.option("--host", "names", type=click.Choice(table.NAMES), multiple=True, help="[default: all]")
@json_option
@click.pass_obj
def backfill(
    here: Here, paths: tuple[Path, ...], names: tuple[str, ...], dry_run: bool, judge: bool, as_json: bool
) -> None:
    """Learn from the hosts' transcripts: all of yours, or the files and folders in PATHS."""
    settings = config.values(places.home())
    has_judge = settings["judge"] != "off"
    if judge and dry_run:
        raise click.UsageError("--judge does not go with --dry-run.")
    if judge and not has_judge and settings["evaluator"] == "rules":
        raise click.UsageError("--judge needs a model. `install --judge` chooses one.")
    hosts = [table.named(name) for name in names or table.NAMES]
    files = history.find(list(paths) or [file for host in hosts for file in host.transcripts().stored()])
    size = sum(file.stat().st_size for file in files)
    with ExitStack() as stack:
        scratch = stack.enter_context(ledger.scratch_copy()) if dry_run else None
        with workers.started(size > _WORTH_SPREADING) as processes, _progress(size) as advance:
            reading = partial(history.read, files=files, workers=processes, advance=advance, here=here.project.root)
            read, filed = _dry_run(scratch, reading, processes) if scratch else _learn(reading, processes)
        for flaw in (*read.flaws, *history.about_unknown_forms(read.unknown)):
            say(flaw, err=True)
        if files and not as_json:
            _report(read, filed.new, dry_run)
        elif not as_json:
            where = f"in {', '.join(map(path, paths))}" if paths else f"of {', '.join(host.title for host in hosts)}"
            say(f"No transcripts {where}.")
        judged = {"judge": _judged(scratch, settings, judge, as_json)} if has_judge and not filed.problems else {}
    left = _unplaced(here.project, filed.new if dry_run else [], read.tied)
    if not as_json:
        if left:
            say(status_views.of_gone_folders(left))
        _tell_the_costliest(_as_judged() if judged.get("judge", {}).get("sessions") else filed.new)
        if dry_run and files:
            say("This was a dry run: nothing was written.")
    else:
        totals = {"files": read.files, "events": read.events, "skipped_files": read.skipped, "dry_run": dry_run}
        folders = {"placed": read.tied, "unplaced": left}
        print_json(totals | folders | {"lessons": list(map(_record, filed.new))} | judged)
    filed.raise_problems()
    if judge and not has_judge:
        from self_improve.reflect import evaluator_job, worker_lock

        with worker_lock.held(seconds=settings["evaluator_seconds"]):
            asked, kept = evaluator_job.ask_about_candidates(None, settings, batches=20, is_the_users=_is_the_users())
        say(f"The evaluator judged {count(asked, 'candidate')}, and kept {kept}.", err=as_json)


def _is_the_users() -> bool:
    """An agent that runs this command cannot say yes for its user."""
    return not click.get_current_context().obj.is_an_agent


def _judged(scratch: Ledger | None, settings: dict[str, Any], is_agreed: bool, quietly: bool) -> dict[str, Any]:
    from self_improve.commands import judge

    if scratch:
        return judge.estimate(scratch, settings, quietly)
    try:
        return judge.ask(settings, needs_a_yes=not is_agreed, quietly=quietly, is_the_users=_is_the_users())
    except Busy:
        say("The judge is at work already. Afterwards, `self-improve-hook judge` has it read these too.", err=True)
        return {}


@contextmanager
def _progress(size: int) -> Iterator[Advance]:
    console = Console(stderr=True)
    columns = (SpinnerColumn(), *Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Learning from transcripts", total=size + 1)  # It spins on until the lessons are in.
        yield partial(progress.advance, task)


def _learn(reading: Reading, processes: workers.Workers) -> tuple[history.Read, entry_files.Filed]:
    with locks.writer(), ledger.writing() as book:
        read = reading(book)
        return read, drain.settle(book, workers=processes)


def _dry_run(book: Ledger, reading: Reading, processes: workers.Workers) -> tuple[history.Read, entry_files.Filed]:
    return reading(book), entry_files.Filed(drain.refresh(book, processes))


def _unplaced(project: Project, unwritten: list[Lesson], tied: dict[str, str]) -> dict[str, int]:
    """The lessons of each gone folder. After a dry run, as they would be."""
    with ledger.reading() as book:
        found = Counter(unplaced.by_folder(book, project))
    found.update(lesson.words.project for lesson in unwritten if not lesson.words.everywhere)
    return {folder: number for folder, number in found.items() if folder not in tied and not os.path.isdir(folder)}


def _as_judged() -> list[Lesson]:
    """The judge has joined, reworded and retired some, and added others."""
    everything = catalog.load(catalog.all_workspaces([])).known
    return [known.lesson for known in everything if known.lesson and known.is_live and known.as_learned]


def _tell_the_costliest(lessons: list[Lesson]) -> None:
    """By the calls that it took to get past each."""
    cost = {
        lesson.key: sum(seen.cost for seen in lesson.evidence)
        for lesson in lessons
        if lesson.words.kind != "feature" and not lesson.words.is_unsafe
    }
    costliest = sorted(
        (lesson for lesson in lessons if lesson.key in cost), key=lambda lesson: (-cost[lesson.key], lesson.words.kind)
    )[:5]
    if costliest:
        say("\nWhat has cost you most:")
    for lesson in costliest:
        best, times = lesson.words, count(len(lesson.evidence), "time")
        price = f"failed {times}, {count(cost[lesson.key], 'call')} lost" if best.kind == "error" else f"said {times}"
        facts = (lesson.entry_id, "all projects" if best.everywhere else Project(best.project).name, price)
        say(f"  {best.line or f'{best.summary} {best.fix}'.strip()}\n    {'; '.join(filter(None, facts))}")


def _record(lesson: Lesson) -> dict[str, object]:
    best = lesson.words
    return {
        "id": lesson.entry_id or None,
        "summary": best.summary,
        "fix": best.fix or None,
        "count": len(lesson.evidence),
    }


def _report(read: history.Read, new: list[Lesson], dry_run: bool) -> None:
    skipped = f" Skipped {read.skipped} of projects that are off." if read.skipped else ""
    say(f"Read {count(read.files, 'transcript')}, with {count(read.events, 'new event')}.{skipped}")
    for repository, folders in Counter(read.tied.values()).items():
        say(f"Placed in {path(repository)}: the sessions of {count(folders, 'gone folder')}.")
    say(f"{count(len(new), 'new lesson')}.")
    if new and not dry_run:
        say(f"They are in {', '.join(sorted({path(Path(lesson.file).parent) for lesson in new}))}.")
