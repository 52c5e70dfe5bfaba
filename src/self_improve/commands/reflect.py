import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.commands.proposals import record, show
from self_improve.continuity import memory_files
from self_improve.drain import drain, intake
from self_improve.judge.question import NoAnswer
from self_improve.recall import news
from self_improve.reflect import run
from self_improve.skills import ready_procedures
from self_improve.store.disk import config, locks
from self_improve.store.ledger import ledger
from self_improve.store.state import pending
from self_improve.text.language.plurals import count

_BATCHES = 3


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would happen. Nothing is written, and no model is asked.")
@json_option
@click.pass_obj
def reflect(here: Here, dry_run: bool, as_json: bool) -> None:
    """Propose rules for what recurs in this project, and apply those that may apply themselves.

    The end of each session does this by itself. To see what it has proposed, use `review`.
    """
    settings, problems = config.load(here.project.root)
    for problem in problems:
        say(f"Warning: {problem}", err=True)
    outcome = _dry_run(here) if dry_run else _once(here)
    failure = None
    if not dry_run and settings["evaluator"].value != "rules":
        failure = _ask_the_evaluator(here, quietly=as_json)
        both = [*outcome.proposals, *_once(here).proposals]
        outcome.proposals = list({proposal.id: proposal for proposal in both}.values())
    if as_json:
        print_json(
            {"dry_run": dry_run, "proposals": list(map(record, outcome.proposals)), "entries": dict(outcome.entries)}
        )
    else:
        _report(outcome, dry_run)
        for name in () if dry_run else ready_procedures.look(here.project.root):
            say(news.offer(name))
    if failure:
        say(failure.explained("evaluator"), err=True)


def _once(here: Here) -> run.Outcome:
    with locks.writer(seconds=locks.seconds_for_a_drain()):
        done = drain.drain()
        done.filed.raise_problems()
        with ledger.writing() as book:
            memory_files.render(book)
            outcome = run.reflect(book, here.project)
            book.clear_due(here.project.root)
            if not book.due():  # Otherwise the next session start reflects on the other projects.
                pending.note_drained(done.sizes)
    return outcome


def _dry_run(here: Here) -> run.Outcome:
    with ledger.scratch_copy() as book:
        for name, size in pending.sizes().items():
            intake.from_pending(book, name, size)
        return run.reflect(book, here.project, dry=True, unfiled=drain.refresh(book))


def _ask_the_evaluator(here: Here, quietly: bool) -> NoAnswer | None:
    from self_improve.reflect import evaluator_job, worker_lock

    settings = config.values(here.project.root)
    is_the_users = not here.is_an_agent
    try:
        with worker_lock.held(seconds=settings["evaluator_seconds"]):
            evaluator_job.ask_about_proposals(here.project, settings, is_the_users)
            judged, kept = evaluator_job.ask_about_candidates(here.project, settings, _BATCHES, is_the_users)
    except NoAnswer as failure:
        return failure
    if judged and not quietly:
        say(f"The evaluator judged {count(judged, 'candidate')}, and kept {kept}.")
    return None


def _report(outcome: run.Outcome, dry_run: bool) -> None:
    for entry_id, status in outcome.entries:
        say(f"{entry_id}: status {status}")
    for proposal in outcome.proposals:
        show(proposal)
    statuses = [proposal.status for proposal in outcome.proposals]
    totals = [f"{statuses.count(status)} {status}" for status in ("applied", "waiting", "declined")]
    say(f"\nreflect: {', '.join(totals)}" + (". This was a dry run: nothing was written." if dry_run else ""))
