from contextlib import ExitStack
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.exchange import batch_import, sources
from self_improve.exchange.batch import Batch, Outcome
from self_improve.exchange.destination import Destination
from self_improve.store.disk import locks
from self_improve.store.ledger import ledger
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count

_SHOWN = 10


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@json_option
@click.pass_obj
def import_(here: Here, paths: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Bring in an export, or the lessons of the tools that you used before.

    PATHS may be exports, .reflect folders, self-improving folders, instinct files, .pending-errors.log files, a host's
    memory folder, hookify's rules, and a LEARNINGS.md with notes that are no entries. With none, it looks in their
    usual places. Running it again adds only what is new.
    """
    usual = sources.usual_places(here.project, here.checkout, here.for_reading)
    found = sources.named(list(paths)) if paths else sources.present(usual)
    batches = [importer.read(source, here.project) for importer, source in found]
    done = list(zip(batches, _bring_in(batches, here, dry_run) if batches else [], strict=True))
    if as_json:
        added = sum(len(outcome.added) for _, outcome in done)
        print_json({"dry_run": dry_run, "added": added, "sources": [_record(*pair, dry_run) for pair in done]})
    elif not done:
        say(f"Nothing to import in {', '.join(path(place) for _, place in usual)}. Name a PATH if it is elsewhere.")
    else:
        for batch, outcome in done:
            _report(batch, outcome, dry_run)
        if dry_run:
            say("This was a dry run: nothing was written.")
    is_unread = (
        batch.unreadable and not (batch.finds or batch.export or batch.transcripts or +batch.skipped)
        for batch in batches
    )
    if any(outcome.is_partial for _, outcome in done) or any(is_unread):
        raise SystemExit(1)


def _bring_in(batches: list[Batch], here: Here, dry_run: bool) -> list[Outcome]:
    with ExitStack() as held:
        if not dry_run:
            held.enter_context(locks.writer())
        book = held.enter_context(ledger.scratch_copy() if dry_run else ledger.writing())
        to = Destination(book, here.project, here.base, here.today, dry_run)
        return [batch_import.bring_in(batch, to) for batch in batches]


def _record(batch: Batch, outcome: Outcome, dry_run: bool) -> dict[str, object]:
    return {
        "kind": batch.kind,
        "path": batch.path,
        "added": [
            {
                "id": None if dry_run else added.id,
                "was": added.was or None,
                "summary": added.summary,
                "file": added.file,
                "advice": added.is_advice,
            }
            for added in outcome.added
        ],
        "candidates": outcome.candidates,
        "known": outcome.known,
        "files": outcome.files,
        "skipped": +batch.skipped,
        "unreadable": batch.unreadable,
        "remarks": outcome.remarks,
    }


def _report(batch: Batch, outcome: Outcome, dry_run: bool) -> None:
    added, records = outcome.added, sum(not added.is_advice for added in outcome.added)
    totals = [
        count(len(added), "new entry", "new entries") + (f" ({records} kept only as a record)" if records else "")
    ]
    totals += [f"{count(outcome.candidates, 'candidate')} for `review`"] if outcome.candidates else []
    totals += [f"{outcome.known} known already"] if outcome.known else []
    totals += [f"{count(len(outcome.files), 'whole file')}"] if outcome.files else []
    totals += [f"{len(batch.unreadable)} unreadable"] if batch.unreadable else []
    say(f"{path(batch.path)} ({batch.kind}): {', '.join(totals)}")
    for new in sorted(added, key=lambda added: not added.is_advice)[:_SHOWN]:
        name = "-" if dry_run else f"{new.id} (was {new.was})" if new.was else new.id
        say(f"  {name} {'' if new.is_advice else '[record] '}{one_line(new.summary, 100)}")
    if added:
        more = f"{len(added) - _SHOWN} more; all" if len(added) > _SHOWN else "Filed"
        say(f"  {more} in {', '.join(sorted({path(new.file.parent) for new in added}))}")
    for reason, number in (+batch.skipped).items():
        say(f"  No lesson in {reason}: {number}")
    for remark in outcome.remarks:
        say(f"  {remark}")
    for flaw in batch.unreadable[:_SHOWN]:
        say(f"  {flaw}", err=True)
    if batch.unreadable:
        say("  Correct what is unreadable, and run `import` again; --json lists all of it.", err=True)
